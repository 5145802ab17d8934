# Two nodes with one 100 Gb/s port each. A ring sends nearly twice the vector through the port, and a tree once.
format: 1
description: "Lesson: how a bus bandwidth can exceed the link's rate"
platform: {base: dgx-h100, bandwidth: 100Gb/s, node: {nics: 1}}
nodes: 2
collective: allreduce
algorithm: [nccl-ring, nccl-tree]
size: 1GiB
