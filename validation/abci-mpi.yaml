title: ABCI (V100), Open MPI
site: ABCI
fitted_on: OSU's latency, allreduce and broadcast on 1 and 2 nodes, with host and GPU buffers, but for the broadcast of GPU buffers on 2
source: aistabci/abci2.0benchmark, MIT
platform: {base: parts/abci-v100-hardware, software.openmpi.version: 4.0}
folds:
  - fit:
      - {file: abci-v100/osu_multi_lat_host_pairs1.txt, nodes: 2, ranks: 2, library: openmpi}
      - {file: abci-v100/osu_multi_lat_cuda_pairs1.txt, nodes: 2, ranks: 2, library: openmpi}
      - {file: abci-v100/osu_all_reduce_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
      - {file: abci-v100/osu_all_reduce_host_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
      - {file: abci-v100/osu_broadcast_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
      - {file: abci-v100/osu_broadcast_host_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
      - {file: abci-v100/osu_all_reduce_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
      - {file: abci-v100/osu_all_reduce_cuda_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
      - {file: abci-v100/osu_broadcast_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
    predict:
      - {file: abci-v100/osu_all_reduce_host_n4_p4.txt, nodes: 4, ranks: 16, library: openmpi}
      - {file: abci-v100/osu_all_reduce_host_n16_p4.txt, nodes: 16, ranks: 64, library: openmpi}
      - {file: abci-v100/osu_all_reduce_cuda_n4_p4.txt, nodes: 4, ranks: 16, library: openmpi}
      - {file: abci-v100/osu_all_reduce_cuda_n16_p4.txt, nodes: 16, ranks: 64, library: openmpi}
      - {file: abci-v100/osu_broadcast_cuda_n2_p4.txt, nodes: 2, ranks: 8, library: openmpi}
figures:
  - {name: "allreduce on 4 and 16 nodes, host buffers", files: [all_reduce_host]}
  - {name: the same with GPU buffers, files: [all_reduce_cuda]}
  - {name: broadcast with GPU buffers, files: [broadcast_cuda]}
