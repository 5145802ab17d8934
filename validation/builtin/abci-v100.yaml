# The runs of up to 4 nodes.
platform: parts/abci-v100-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.efficiency: 0.97
platform.node.pcie.efficiency: 0.86
platform.software.openmpi.version: 4.0
logs:
  - ../../../shared/measurements/abci-v100/nccl_all_reduce_n1_g4.log
  - ../../../shared/measurements/abci-v100/nccl_all_reduce_n2_g4.log
  - ../../../shared/measurements/abci-v100/nccl_all_reduce_n4_g4.log
  - ../../../shared/measurements/abci-v100/nccl_broadcast_n1_g4.log
  - ../../../shared/measurements/abci-v100/nccl_broadcast_n2_g4.log
  # Open MPI on up to 2 nodes.
  - {file: ../../../shared/measurements/abci-v100/osu_multi_lat_host_pairs1.txt, nodes: 2, ranks: 2, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_multi_lat_cuda_pairs1.txt, nodes: 2, ranks: 2, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_all_reduce_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_all_reduce_host_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_broadcast_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_broadcast_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_broadcast_host_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_all_reduce_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-v100/osu_all_reduce_cuda_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
