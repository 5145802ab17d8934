format: 1
description: CPU nodes with 25 Gb/s Ethernet and TCP, and one rank each
base: cpu-infiniband

tier: ethernet
bandwidth: 25Gb/s
efficiency: 0.94      # 1,448 bytes of TCP payload in a frame of 1,538
latency: 15us         # a guess
software:
  mpi:
    send_overhead: 3us     # a system call and the TCP stack; a guess
    receive_overhead: 3us  # a guess
    eager_limit: 64KiB     # a guess
