platform: dgx-a100
mesh: {data: 2, tensor: 2}
steps:
  - {name: a, compute: 1ms}
  - {collective: allreduce, algorithm: nccl, group: tensor, size: 1MiB}
  - {collective: broadcast, algorithm: nccl, group: [[0, 1], [2, 3]], count: 8, root: 1, after: a}
