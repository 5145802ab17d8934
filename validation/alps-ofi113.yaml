title: Alps, a newer plugin
site: Alps
fitted_on: allreduce on 1, 2 and 4 nodes, with aws-ofi-nccl 1.13.0
source: boeschf/nccl-benchmark-on-alps-2025, no licence stated
platform: parts/alps-hardware
folds:
  - fit:
      - ../sites/alps-ofi113/nccl_all_reduce_n1.log
      - ../sites/alps-ofi113/nccl_all_reduce_n2.log
      - ../sites/alps-ofi113/nccl_all_reduce_n4.log
    predict:
      - alps-gh200/nccl_all_reduce_n16_ofi1.13.0.log
      - alps-gh200/nccl_all_reduce_n64_ofi1.13.0.log
