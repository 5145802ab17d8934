format: 1
description: 8 A100 on NVSwitch, an HDR InfiniBand port for each, and a rail-optimised fat tree
base: parts/a100

tier: infiniband
bandwidth: 200Gb/s          # HDR
efficiency: 0.96            # 192 GB/s over 8 ports (NCCL issue 812)
latency: 2us                # a guess
node:                       # ServeTheHome's description of the DGX A100
  devices: 8
  nics: 8
  cpu: amd
  bandwidth: 300GB/s        # 12 NVLink 3 links
  pcie:
    switches: 4             # each with 2 GPUs and 2 NICs
    sockets: 2
    socket_bandwidth: 16GB/s  # NCCL's figure for AMD
fabric:
  topology: fat-tree
  rails: true               # a guess
  nodes_per_leaf: 20        # a SuperPOD's unit, on 40-port switches
  nodes_per_group: 100      # a guess
  hop_latency: 0.2us        # a guess: a switch and 10 m of cable
