# What NCCL costs, where a machine says no better.
format: 1
base: parts/gpu-software

software:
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
