title: 10 nodes of H100
fitted_on: allreduce and alltoall on one node of 8 GPUs and on two
source: xxrjun/nccl-tests-cluster, Apache-2.0
platform: parts/dgx-h100-hardware
folds:
  - fit:
      - file: [h100-10node/nccl_multi_n1_g8_a.log, h100-10node/nccl_multi_n2_g8.log]
        only: {collective: [allreduce, alltoall]}
    predict:
      - file: [h100-10node/nccl_multi_n1_g8_a.log, h100-10node/nccl_multi_n1_g8_b.log, h100-10node/nccl_multi_n2_g8.log]
        only: {collective: [allgather, reduce-scatter, sendrecv, broadcast, reduce, gather, scatter]}
      - h100-10node/nccl_multi_n2_g1.log
      - h100-10node/nccl_multi_n10_g1.log
      - h100-10node/nccl_multi_n10_g4.log
figures:
  - {name: the other collectives and GPU counts, target_percent: 5}
  - {name: "of those, 10 nodes", only: {nodes: 10}}
