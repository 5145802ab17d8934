# Whatever is not here is a guess, as for MI300X. So are the algorithms: ROCm 7's RCCL has others.
format: 1
description: 8 AMD MI355X in a full xGMI mesh, and a 400 Gb/s RoCE port for each
base: mi300x

tier: roce
bandwidth: 400Gb/s          # Oracle's GPU quickstarts
copy_rate: 3460GB/s         # a guess: 8,000 GB/s of memory, and the share of it that an H100 reaches
reduce_rate: 2360GB/s       # the same, for two reads and a write
compute_rate: 1280TFLOP/s   # a guess: the MI300X's share of a peak of 2,500 TFLOP/s
peak_compute_rate: 2500TFLOP/s
device_memory: 288GB
node:
  gpu: cdna4
  bandwidth: 76.8GB/s       # one link a pair; general knowledge, which a one-node log bears out
