format: 1
description: 8 H100 on NVSwitch, an NDR InfiniBand port for each, and a rail-optimised fat tree
base: parts/h100

tier: infiniband
bandwidth: 400Gb/s          # NDR
efficiency: 0.97            # NCCL reaches 48-49 GB/s a port (nccl-tests issue 267)
latency: 2us                # a guess
node:                       # NVIDIA's BasePOD guide
  devices: 8
  nics: 8
  cpu: intel
  bandwidth: 450GB/s        # 18 NVLink 4 links
  multicast: true
  pcie:
    sockets: 2
    socket_bandwidth: 22GB/s  # NCCL's figure for Sapphire Rapids
fabric:                     # NVIDIA's SuperPOD guide: units of 32 nodes, and a third level beyond 8 units
  topology: fat-tree
  rails: true
  nodes_per_leaf: 32
  nodes_per_group: 256
  hop_latency: 0.2us        # a guess: a switch and 10 m of cable
