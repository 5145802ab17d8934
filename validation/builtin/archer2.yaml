# Ping-pong, and allreduce on up to 2 nodes.
platform: parts/archer2-hardware
platform.calibration.scope: stock
library: mpich
logs:
  - {file: ../../../shared/measurements/archer2-cpu/imb_pingpong_internode.txt, nodes: 2, ranks_per_node: 1}
  - {file: ../../../shared/measurements/archer2-cpu/imb_pingpong_intranode.txt, nodes: 1}
  - {file: ../../../shared/measurements/archer2-cpu/imb_pingpong_intrasocket.txt, nodes: 1}
  - {file: ../../../shared/measurements/archer2-cpu/imb_allreduce_n1.txt, nodes: 1}
  - {file: ../../../shared/measurements/archer2-cpu/imb_allreduce_n2.txt, nodes: 2}
