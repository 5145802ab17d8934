title: Polaris, Cray MPICH
site: Polaris
fitted_on: two of allreduce, allgather and alltoall on 2 nodes, to predict the third, each in turn
source: argonne-lcf/alcf-osu-benchmarks, no licence stated
platform: {base: archer2, bandwidth: 200Gb/s, node: {devices: 32, default_ranks: 4}}
folds:
  - fit:
      - {file: ../sites/polaris-mpi/osu_all_gather_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
      - {file: ../sites/polaris-mpi/osu_alltoall_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
    predict:
      - {file: ../sites/polaris-mpi/osu_all_reduce_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
  - fit:
      - {file: ../sites/polaris-mpi/osu_all_reduce_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
      - {file: ../sites/polaris-mpi/osu_alltoall_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
    predict:
      - {file: ../sites/polaris-mpi/osu_all_gather_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
  - fit:
      - {file: ../sites/polaris-mpi/osu_all_reduce_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
      - {file: ../sites/polaris-mpi/osu_all_gather_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
    predict:
      - {file: ../sites/polaris-mpi/osu_alltoall_n2_0.txt, nodes: 2, ranks: 8, library: mpich}
