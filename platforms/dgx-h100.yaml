format: 1
description: 8 H100 on NVSwitch, and an NDR InfiniBand port for each
base: parts/gpu-software

tier: infiniband
bandwidth: 400Gb/s          # NDR
efficiency: 0.97            # NCCL reaches 48-49 GB/s a port (nccl-tests issue 267)
latency: 2us                # a guess
copy_rate: 1450GB/s         # Azure's AI benchmarking guide: 2,900 GB/s, reads and writes together
reduce_rate: 990GB/s        # the same: 2,970 GB/s for two reads and a write
compute_rate: 795TFLOP/s    # the best BF16 product in Stas Bekman's ml-engineering
node:
  devices: 8
  nics: 8
  gpu: hopper
  tier: nvlink
  bandwidth: 450GB/s        # 18 NVLink 4 links
  efficiency: 0.824         # NCCL plans with 20.6 of each link's 25 GB/s
  latency: 0.5us            # a guess
  multicast: true
