# The table of 4 nodes, and a node of Alps, whose mesh is the same, to tell a node's costs from the network's.
platform: parts/marenostrum5-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.efficiency: 0.97
platform.node.pcie.efficiency: 0.86
logs:
  - ../../../shared/measurements/marenostrum5-acc/nccl_all_reduce_n4_r16_by_algorithm.csv
  - ../../../shared/measurements/alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log
  # Open MPI's allreduce and broadcast.
  - ../../../shared/measurements/marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv
  - ../../../shared/measurements/marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv
