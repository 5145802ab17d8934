# What the libraries cost when their buffers are in GPU memory.
format: 1
software:
  mpi:
    call_overhead: 1us     # a guess
    send_overhead: 1us     # a guess
    receive_overhead: 1us  # a guess
    eager_limit: 8KiB      # a guess
  nccl:
    call_overhead: 6.6us   # the base latency in NCCL's cost model
    # Latencies are that model's for a ring's hop, less 0.5 us for NVLink's own and 2 us for the network's.
    ll:
      node_latency: 0.1us
      network_latency: 0.7us
      channel_rate: 5GB/s    # between the model's caps for an A100 and an H100 node, over 24 channels
    ll128:
      node_latency: 1.4us
      network_latency: 2us
      channel_rate: 18GB/s   # half of the model's cap for a path of two channels on H100
    simple:
      node_latency: 2.9us
      network_latency: 12us
      channel_rate: 25GB/s   # a guess: 16 channels fill eight 400 Gb/s ports
    nvls:
      node_latency: 8.7us    # for each of two stages; with the call, the model's 25 us
      efficiency: 0.83       # an H100's port carries 304-311 GB/s under NVLS (Stas Bekman's ml-engineering)
  nvshmem:
    # The rates are those of perftest's put latency on Perlmutter, as published in osayamenja/DataCruncher.
    thread_rate: 0.42GB/s
    warp_rate: 2.75GB/s
    block_rate: 32GB/s
    call_overhead: 1us     # a guess
    send_overhead: 0.3us   # the same runs, for 8 bytes from one thread
    proxy_overhead: 1us    # a guess
    proxy_latency: 2.5us   # a guess, from 9.2 us there and back in those runs
