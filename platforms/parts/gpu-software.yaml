# What the libraries cost when their buffers are in GPU memory.
format: 1
software:
  mpi:
    call_overhead: 1us     # a guess
    send_overhead: 1us     # a guess
    receive_overhead: 1us  # a guess
    eager_limit: 8KiB      # a guess
    gpu_overhead: 1us       # a guess
    gpu_read_rate: 0.5GB/s  # a guess: the CPU's reads over PCIe are not cached
    staging_overhead: 20us  # a guess: two synchronous copies
    staging_rate: 6GB/s     # a guess: PCIe, with memory that is not pinned
  nvshmem:
    # An A100's, rounded from a fit to the puts and the 4-PE broadcasts that osayamenja/DataCruncher ran on Perlmutter.
    call_overhead: 0.4us
    send_overhead: 0.75us
    fence_overhead: 1.1us
    thread_rate: 0.16GB/s
    warp_rate: 2.9GB/s
    block_rate: 32GB/s
    pack_efficiency: 0.72
    cache_size: 64KiB
    cache_speedup: 2.4
    proxy_overhead: 1us    # a guess: those runs give only its sum with the next
    proxy_latency: 3us
