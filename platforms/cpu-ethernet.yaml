format: 1
description: 128-core CPU nodes with 25 Gb/s Ethernet and TCP; one rank a node by default
base: parts/cpu-infiniband-hardware

tier: ethernet
bandwidth: 25Gb/s
efficiency: 0.94      # 1,448 bytes of TCP payload in a frame of 1,538
latency: 15us         # a guess
fabric:               # a guess: 48 ports down, and 4 of 100 Gb/s up
  nodes_per_leaf: 48
  nodes_per_group: 1536
  oversubscription: 3
  hop_latency: 1us
software:
  mpi:
    send_overhead: 3us     # a system call and the TCP stack; a guess
    receive_overhead: 3us  # a guess
    eager_limit: 64KiB     # a guess
