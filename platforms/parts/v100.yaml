# A node of V100s, without its wiring.
format: 1
base: parts/nccl

copy_rate: 390GB/s          # ABCI's benchmarks: a local copy at 780 GB/s, reads and writes together
reduce_rate: 260GB/s        # the same rate, for two reads and a write
compute_rate: 100TFLOP/s    # a guess: four fifths of the tensor cores' peak
peak_compute_rate: 125TFLOP/s
device_memory: 32GiB        # the larger of its two models
node:
  gpu: volta
  tier: nvlink
  efficiency: 0.8           # NCCL plans with 20 of each link's 25 GB/s
  latency: 0.5us            # a guess
  pcie:
    bandwidth: 16GB/s       # gen 3, 16 lanes
    efficiency: 0.86        # a guess, taken from gen 5
