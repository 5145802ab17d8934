# Simulated by collsim, not measured. See examples/logs/README.md.
format: 1
library: openmpi
logs:
  - {file: allreduce-8n8r-default.1.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default}
  - {file: allreduce-8n8r-recursive-doubling.1.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: recursive-doubling}
  - {file: allreduce-8n8r-rabenseifner.1.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: rabenseifner}
  - {file: allreduce-8n8r-default.2.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default}
  - {file: allreduce-8n8r-recursive-doubling.2.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: recursive-doubling}
  - {file: allreduce-8n8r-rabenseifner.2.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: rabenseifner}
  - {file: allreduce-8n8r-default.3.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default}
  - {file: allreduce-8n8r-recursive-doubling.3.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: recursive-doubling}
  - {file: allreduce-8n8r-rabenseifner.3.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: rabenseifner}
