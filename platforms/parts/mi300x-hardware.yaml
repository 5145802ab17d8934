format: 1
description: 8 AMD MI300X in a full xGMI mesh, and a 400 Gb/s port for each
base: parts/nccl

tier: infiniband
bandwidth: 400Gb/s          # Azure's health checks
efficiency: 0.975           # they ask for 390 Gb/s
latency: 2us                # a guess
copy_rate: 2290GB/s         # a guess: the share of its 5,300 GB/s that an H100 reaches, for a read and a write
reduce_rate: 1560GB/s       # the same, for two reads and a write
compute_rate: 668TFLOP/s    # the best BF16 product in Stas Bekman's ml-engineering
peak_compute_rate: 1307TFLOP/s
device_memory: 192GiB
node:
  devices: 8
  nics: 8                   # a guess
  gpu: cdna3
  cpu: intel                # a guess
  wiring: mesh
  tier: xgmi
  bandwidth: 64GB/s         # one link a pair (AMD's ROCm blog)
  efficiency: 0.75          # the same: about 48 GB/s
  latency: 0.5us            # a guess
  pcie:                     # a guess: as on the DGX H100
    bandwidth: 64GB/s
    efficiency: 0.86
    sockets: 2
    socket_bandwidth: 22GB/s
fabric:                     # a guess: as on the DGX H100
  topology: fat-tree
  rails: true
  nodes_per_leaf: 32
  hop_latency: 0.2us
software.nccl:              # RCCL's; the rest are guesses, as for NCCL
  version: 2.21
  call_overhead: 12us       # the base latency in RCCL's cost model
  ll.node_latency: 0.3us    # that model's hop within a node, less 0.5 us for the link's own
  ll.network_latency: 8.5us # and its tree's hop between nodes, less 2 us
  ll.channel_rate: 2.5GB/s  # a guess: a block has half of NCCL's threads
  simple.node_latency: 0.6us
  simple.slice_overhead: 1us  # with the last, the model's 2.1 us
  simple.network_latency: 23us
  simple.channel_rate: 12.5GB/s  # a guess, likewise
