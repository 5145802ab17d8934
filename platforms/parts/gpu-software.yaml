# What the libraries cost when their buffers are in GPU memory.
format: 1
software:
  mpi:
    call_overhead: 1us     # a guess
    send_overhead: 1us     # a guess
    receive_overhead: 1us  # a guess
    eager_limit: 8KiB      # a guess
  nvshmem:
    # The rates are those of perftest's put latency on Perlmutter, as published in osayamenja/DataCruncher.
    thread_rate: 0.42GB/s
    warp_rate: 2.75GB/s
    block_rate: 32GB/s
    call_overhead: 1us     # a guess
    send_overhead: 0.3us   # the same runs, for 8 bytes from one thread
    proxy_overhead: 1us    # a guess
    proxy_latency: 2.5us   # a guess, from 9.2 us there and back in those runs
