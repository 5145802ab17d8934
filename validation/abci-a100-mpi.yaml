title: ABCI (A100), Open MPI
site: ABCI
fitted_on: OSU's allreduce and broadcast in one node (of GPU buffers, only the broadcast on 4 ranks), and its latency between two up to 64 KiB
source: aistabci/abci2.0benchmark, MIT
platform: {base: parts/abci-a100-hardware, software.openmpi.version: 4.0}
folds:
  - fit:
      - {file: abci-a100/osu_multi_lat_host_pairs1.txt, nodes: 2, ranks: 2, library: openmpi, only.size.to: 64KiB}
      - {file: abci-a100/osu_multi_lat_cuda_pairs1.txt, nodes: 2, ranks: 2, library: openmpi, only.size.to: 64KiB}
      - {file: abci-a100/osu_all_reduce_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
      - {file: abci-a100/osu_all_reduce_host_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
      - {file: abci-a100/osu_broadcast_host_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
      - {file: abci-a100/osu_broadcast_host_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
      - {file: abci-a100/osu_all_reduce_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
      - {file: abci-a100/osu_all_reduce_cuda_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
      - {file: abci-a100/osu_broadcast_cuda_n1_p4.txt, nodes: 1, ranks: 4, library: openmpi}
    predict:
      - {file: abci-a100/osu_all_reduce_host_n2_p8.txt, nodes: 2, ranks: 16, library: openmpi}
      - {file: abci-a100/osu_all_reduce_host_n4_p8.txt, nodes: 4, ranks: 32, library: openmpi}
      - {file: abci-a100/osu_all_reduce_cuda_n2_p8.txt, nodes: 2, ranks: 16, library: openmpi}
      - {file: abci-a100/osu_all_reduce_cuda_n4_p8.txt, nodes: 4, ranks: 32, library: openmpi}
      - {file: abci-a100/osu_broadcast_host_n2_p8.txt, nodes: 2, ranks: 16, library: openmpi}
      - {file: abci-a100/osu_broadcast_cuda_n1_p8.txt, nodes: 1, ranks: 8, library: openmpi}
      - {file: abci-a100/osu_broadcast_cuda_n2_p8.txt, nodes: 2, ranks: 16, library: openmpi}
figures:
  - {name: "allreduce and broadcast on 2 and 4 nodes, host buffers", files: [_host_]}
  - {name: allreduce with GPU buffers, files: [all_reduce_cuda]}
  - {name: broadcast with GPU buffers, files: [broadcast_cuda]}
