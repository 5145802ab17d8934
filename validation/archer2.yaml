title: ARCHER2, Cray MPICH
fitted_on: IMB's ping-pong, and its allreduce on 1 and 2 nodes of 128 ranks
source: hpc-uk/archer-benchmarks, GPL-3.0
platform: parts/archer2-hardware
folds:
  - fit:
      - {file: archer2-cpu/imb_pingpong_internode.txt, nodes: 2, ranks_per_node: 1, library: mpich}
      - {file: archer2-cpu/imb_pingpong_intranode.txt, nodes: 1, library: mpich}
      - {file: archer2-cpu/imb_pingpong_intrasocket.txt, nodes: 1, library: mpich}
      - {file: archer2-cpu/imb_allreduce_n1.txt, nodes: 1, library: mpich}
      - {file: archer2-cpu/imb_allreduce_n2.txt, nodes: 2, library: mpich}
    predict:
      - {file: archer2-cpu/imb_allreduce_n8.txt, nodes: 8, library: mpich}
      - {file: archer2-cpu/imb_allgather_n2.txt, nodes: 2, library: mpich}
      - {file: archer2-cpu/imb_alltoall_n2.txt, nodes: 2, library: mpich}
figures:
  - {name: allreduce on 8 nodes, only: {collective: allreduce}}
  - {name: allgather and alltoall on 2, only: {collective: [allgather, alltoall]}}
