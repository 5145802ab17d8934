platform: dgx-a100
only: {size: {from: 8B, to: 1MiB}, collective: [allreduce, broadcast]}
logs:
  - one.csv
  - {file: [one.csv], nodes: 2, ranks: 4, algorithm.protocol: ll, only.nodes.to: 4}
