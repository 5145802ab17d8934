# Simulated by collsim, not measured. See examples/logs/README.md.
format: 1
library: openmpi
logs:
  - {file: allreduce-8n8r-default.1.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default}
  - {file: allreduce-8n8r-default-rules.1.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default, rules: rules}
  - {file: allreduce-8n8r-default.2.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default}
  - {file: allreduce-8n8r-default-rules.2.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default, rules: rules}
  - {file: allreduce-8n8r-default.3.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default}
  - {file: allreduce-8n8r-default-rules.3.log, nodes: 8, ranks: 8, collective: allreduce, algorithm: default, rules: rules}
