# What MPI costs on a CPU cluster.
format: 1
software:
  mpi:
    call_overhead: 0.1us      # a guess
    send_overhead: 0.25us     # a guess; with the next and the wire it makes the 1.6 us measured on HDR
    receive_overhead: 0.25us  # a guess
    piece_overhead: 40ns      # a guess: a call to copy, and a cache miss
    cache_size: 32MiB         # a guess
    eager_limit: 16KiB        # a guess, within the range of common transports' defaults
