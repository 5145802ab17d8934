format: 1
description: Trays of 4 Blackwell GPUs, 18 to an NVLink domain, and a 400 Gb/s port for each GPU
base: parts/b200

tier: infiniband
bandwidth: 400Gb/s          # Stas Bekman's ml-engineering
efficiency: 0.97            # as on the DGX H100
latency: 2us                # a guess
node:
  devices: 4
  nics: 4
  cpu: arm
  domain: 18                # a rack
  bandwidth: 900GB/s        # 18 NVLink 5 links
  multicast: true
  pcie:
    sockets: 2              # Grace CPUs
fabric:                     # a guess: a non-blocking tree with a leaf for each rail of a rack
  topology: fat-tree
  rails: true
  nodes_per_leaf: 18
  hop_latency: 0.2us
