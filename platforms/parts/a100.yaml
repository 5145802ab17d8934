# A node of A100s, without its wiring.
format: 1
base: parts/nccl

copy_rate: 805GB/s          # Azure's AI benchmarking guide, 80 GB part: 1,610 GB/s, reads and writes together
reduce_rate: 567GB/s        # the same: 1,700 GB/s for two reads and a write
compute_rate: 271TFLOP/s    # the best BF16 product in Stas Bekman's ml-engineering
peak_compute_rate: 312TFLOP/s
device_memory: 80GiB        # the larger of its two models
software.training.efficiency: 0.9  # rounded from a fit to FSDP's steps
node:
  gpu: ampere
  tier: nvlink
  efficiency: 0.8           # NCCL plans with 20 of each link's 25 GB/s
  latency: 0.5us            # a guess
  pcie:
    bandwidth: 32GB/s       # gen 4, 16 lanes
    efficiency: 0.86        # a guess, taken from gen 5
