# What NCCL picks for allreduce as the size grows, beside its ring and its tree.
format: 1
description: NCCL's allreduce on four DGX H100, by size and algorithm
platform: dgx-h100
nodes: 4
collective: allreduce
size: {from: 1KiB, to: 1GiB, factor: 32}
algorithm: [nccl, nccl-ring, nccl-tree]
