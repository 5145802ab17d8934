# Simulated by collsim, not measured. See examples/logs/README.md.
format: 1
library: nccl
platform: {base: dgx-h100}
expected_hosts: "gpu[01-06]"
logs:
  - {file: allreduce-2n16r-default-gpu01+gpu02.1.log, nodes: 2, ranks: 16, hosts: "gpu01,gpu02", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu03+gpu04.1.log, nodes: 2, ranks: 16, hosts: "gpu03,gpu04", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu05+gpu06.1.log, nodes: 2, ranks: 16, hosts: "gpu05,gpu06", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu01+gpu06.1.log, nodes: 2, ranks: 16, hosts: "gpu01,gpu06", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu02+gpu04.1.log, nodes: 2, ranks: 16, hosts: "gpu02,gpu04", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu03+gpu05.1.log, nodes: 2, ranks: 16, hosts: "gpu03,gpu05", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu01+gpu04.1.log, nodes: 2, ranks: 16, hosts: "gpu01,gpu04", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu02+gpu05.1.log, nodes: 2, ranks: 16, hosts: "gpu02,gpu05", collective: allreduce, algorithm: default}
  - {file: allreduce-2n16r-default-gpu03+gpu06.1.log, nodes: 2, ranks: 16, hosts: "gpu03,gpu06", collective: allreduce, algorithm: default}
