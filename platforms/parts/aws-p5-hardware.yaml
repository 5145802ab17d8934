format: 1
description: 8 H100 on NVSwitch, and 400 Gb/s of EFA for each
base: dgx-h100

tier: efa
bandwidth: 400Gb/s          # a GPU's four 100 Gb/s ports, taken as one NIC (Stas Bekman's ml-engineering)
efficiency: 0.92            # ml-engineering: 365 GB/s of bus bandwidth on 4 nodes of the later p5en
latency: 18us               # a guess
node:
  cpu: amd                  # aws-ofi-nccl's topology file
  pcie:
    socket_bandwidth: 16GB/s  # NCCL's figure for AMD
fabric:
  topology: switch          # a guess: AWS does not publish it
  rails: false
software.nccl:              # what AWS's network plugin, aws-ofi-nccl, does on a p5
  declared_latency: 75us
  tuner: aws
