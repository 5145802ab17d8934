# What NCCL costs, where a machine says no better.
format: 1
base: parts/gpu-software

software:
  nccl:
    call_overhead: 6.6us   # the base latency in NCCL's cost model
    launch_time: 4us       # a guess
    launch_time_per_channel: 0.1us  # a guess
    proxy_time_per_peer: 3us        # a guess: half of what Perlmutter shows on Slingshot
    send_overhead: 1us     # a guess
    # Latencies are that model's for a ring's hop in a node and a tree's between nodes, less 0.5 us for NVLink's
    # own and 2 us for the network's.
    ll:
      node_latency: 0.1us
      network_latency: 3us
      channel_rate: 5GB/s    # between the model's caps for an A100 and an H100 node, over 24 channels
    ll128:
      node_latency: 1.4us
      network_latency: 6.5us
      channel_rate: 18GB/s   # half of the model's cap for a path of two channels on H100
    simple:
      node_latency: 0.9us
      slice_overhead: 2us    # a guess at the fence's part in that model's 3.4 us
      network_latency: 12us
      channel_rate: 25GB/s   # a guess: 16 channels fill eight 400 Gb/s ports
    nvls:
      node_latency: 8.7us    # for each of two stages; with the call, the model's 25 us
      efficiency: 0.83       # an H100's port carries 304-311 GB/s under NVLS (Stas Bekman's ml-engineering)
    symmetric:
      node_latency: 1us      # for each of two stages; with the call, that model's 7.8 us
      channel_rate: 59GB/s   # the model's 55 GiB/s for a block; it has 44 to 65 before Blackwell
