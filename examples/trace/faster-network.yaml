# The traces beside this file were written for it, not measured: one data-parallel step on two nodes of two GPUs.
# Each rank reduces two buckets of 64 MiB, the first during its backward pass. Rank 2 computes 10 % slower.
format: 1
description: What a faster or slower network would do to a profiled training step
workload: .
platform:
  base: dgx-a100
  bandwidth: [25Gb/s, 50Gb/s, 100Gb/s, 200Gb/s]
ranks_per_node: 2
