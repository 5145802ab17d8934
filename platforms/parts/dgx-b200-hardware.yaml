format: 1
description: 8 B200 on NVSwitch, an NDR InfiniBand port for each, and a rail-optimised fat tree
base: parts/b200

tier: infiniband
bandwidth: 400Gb/s          # NDR
efficiency: 0.97            # as on the DGX H100
latency: 2us                # a guess
compute_rate: 1640TFLOP/s   # a guess: a GB200's best product, scaled by the two peaks in Stas Bekman's ml-engineering
peak_compute_rate: 2250TFLOP/s
device_memory: 180GiB
node:
  devices: 8
  nics: 8
  cpu: intel                # a guess: as on the DGX H100
  bandwidth: 900GB/s        # 18 NVLink 5 links (ml-engineering)
  multicast: true
  pcie:
    sockets: 2
    socket_bandwidth: 40GB/s  # a guess: NCCL's figure for Emerald Rapids
fabric:                     # NVIDIA's SuperPOD guide: units of 32 nodes, and a third level beyond 8 units
  topology: fat-tree
  rails: true
  nodes_per_leaf: 32
  nodes_per_group: 256
  hop_latency: 0.2us        # a guess
