# A ring's latency grows with the ranks, and a tree's with their logarithm. The ring uses the links better.
format: 1
description: "Lesson: NCCL's ring against its tree"
platform: dgx-h100
nodes: [4, 8]
collective: allreduce
algorithm: [nccl-ring, nccl-tree]
size: {from: 1MiB, to: 4GiB, factor: 16}
engine: fast
