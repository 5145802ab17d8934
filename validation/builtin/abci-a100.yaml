# MPI in one node, and its small messages between two. This site's bandwidth between nodes is not to be fitted on.
platform: parts/abci-a100-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.node.latency: 0.5us
platform.software.openmpi.version: 4.0
logs:
  - {file: ../../../shared/measurements/abci-a100/osu_multi_lat_host_pairs1.txt, nodes: 2, ranks: 2, library: openmpi, only.size.to: 64KiB}
  - {file: ../../../shared/measurements/abci-a100/osu_multi_lat_cuda_pairs1.txt, nodes: 2, ranks: 2, library: openmpi, only.size.to: 64KiB}
  - {file: ../../../shared/measurements/abci-a100/osu_all_reduce_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-a100/osu_all_reduce_host_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
  - {file: ../../../shared/measurements/abci-a100/osu_broadcast_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-a100/osu_broadcast_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-a100/osu_broadcast_host_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
  - {file: ../../../shared/measurements/abci-a100/osu_all_reduce_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
  - {file: ../../../shared/measurements/abci-a100/osu_all_reduce_cuda_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
