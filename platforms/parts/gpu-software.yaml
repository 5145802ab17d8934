# What the libraries cost when their buffers are in GPU memory.
format: 1
software:
  mpi:
    call_overhead: 1us     # a guess
    send_overhead: 1us     # a guess
    receive_overhead: 1us  # a guess
    eager_limit: 8KiB      # a guess
