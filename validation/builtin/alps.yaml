# The runs of up to 4 nodes.
platform: parts/alps-hardware
platform.calibration.scope: stock
platform.latency: 2us
logs:
  - ../../../shared/measurements/alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log
  - ../../../shared/measurements/alps-gh200/nccl_all_reduce_n2_ofi1.9.2.log
  - ../../../shared/measurements/alps-gh200/nccl_all_reduce_n4_ofi1.9.2.log
  # The one log of an MPI collective.
  - {file: ../../../shared/measurements/alps-gh200/osu_alltoall_host_n2.txt, nodes: 2, ranks: 8, library: openmpi}
