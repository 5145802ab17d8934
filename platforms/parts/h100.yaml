# A node of H100s, without its wiring.
format: 1
base: parts/nccl

copy_rate: 1450GB/s         # Azure's AI benchmarking guide: 2,900 GB/s, reads and writes together
reduce_rate: 990GB/s        # the same: 2,970 GB/s for two reads and a write
compute_rate: 795TFLOP/s    # the best BF16 product in Stas Bekman's ml-engineering
peak_compute_rate: 989TFLOP/s
device_memory: 80GiB
node:
  gpu: hopper
  tier: nvlink
  efficiency: 0.824         # NCCL plans with 20.6 of each link's 25 GB/s
  latency: 0.5us            # a guess
  pcie:
    bandwidth: 64GB/s       # gen 5, 16 lanes
    efficiency: 0.86        # ml-engineering measures a host copy at 55 GB/s
