title: ABCI (V100)
site: ABCI
fitted_on: NCCL's allreduce on 1, 2 and 4 nodes, and its broadcast on 1 and 2
source: aistabci/abci2.0benchmark, MIT
platform: parts/abci-v100-hardware
folds:
  - fit:
      - abci-v100/nccl_all_reduce_n1_g4.log
      - abci-v100/nccl_all_reduce_n2_g4.log
      - abci-v100/nccl_all_reduce_n4_g4.log
      - abci-v100/nccl_broadcast_n1_g4.log
      - abci-v100/nccl_broadcast_n2_g4.log
    predict:
      - abci-v100/nccl_all_reduce_n16_g4.log
figures:
  - {name: allreduce on 16 nodes, target_percent: 12}
