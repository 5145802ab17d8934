title: MIT, B200
healthy: false
fitted_on: allreduce on one node; on two, every call takes 500 us or more
source: mit-orcd/orcd-benchmarks, no licence stated
platform: dgx-b200
folds:
  - fit:
      - ../sites/mit-b200/nccl_all_reduce_n1.log
    predict:
      - ../sites/mit-b200/nccl_all_reduce_n2.log
