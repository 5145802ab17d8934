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
node:
  devices: 8
  nics: 8                   # a guess
  gpu: hopper               # a guess: NCCL's choices for the NVIDIA GPU of the same years stand in for RCCL's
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
