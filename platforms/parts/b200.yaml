# A node of Blackwell GPUs, without its wiring.
format: 1
base: parts/nccl

copy_rate: 3460GB/s         # a guess: the share of its 8,000 GB/s that an H100 reaches, for a read and a write
reduce_rate: 2360GB/s       # the same, for two reads and a write
compute_rate: 1822TFLOP/s   # the best BF16 product in Stas Bekman's ml-engineering
peak_compute_rate: 2500TFLOP/s
device_memory: 186GiB       # a GB200's
node:
  gpu: blackwell
  tier: nvlink
  efficiency: 0.802         # NCCL plans with 40.1 of each link's 50 GB/s
  latency: 0.5us            # a guess
  pcie:
    bandwidth: 64GB/s       # gen 5, 16 lanes; a guess
    efficiency: 0.86        # as with an H100
software.nccl.symmetric.node_latency: 3.5us  # for each stage; with the call, the 13 and 19.5 us of NCCL's model
