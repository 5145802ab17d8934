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
  training:
    # Round figures that lie among the fits to published steps of FSDP, nanotron and Megatron on A100 and H100.
    efficiency: 0.75
    half_rate_width: 600
    attention_slowdown: 2.5
    forward_share: 0.28
    overlap_loss: 0.3
    tensor_exposure: 0.6
    call_slowdown: 1.75
    layer_floor: 3ms
    step_overhead: 5ms
