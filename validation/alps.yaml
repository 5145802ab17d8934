title: Alps (GH200)
site: Alps
fitted_on: allreduce on 1, 2 and 4 nodes, with aws-ofi-nccl 1.9.2
source: boeschf/nccl-benchmark-on-alps-2025, no licence stated
platform: parts/alps-hardware
folds:
  - fit:
      - alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log
      - alps-gh200/nccl_all_reduce_n2_ofi1.9.2.log
      - alps-gh200/nccl_all_reduce_n4_ofi1.9.2.log
    predict:
      - alps-gh200/nccl_all_reduce_n16_ofi1.9.2.log
      - alps-gh200/nccl_all_reduce_n64_ofi1.9.2.log
figures:
  - {name: allreduce on 16 and 64 nodes, target_percent: 12}
  - {name: the same from 64 MiB up, only: {size: {from: 64MiB}}, target_percent: 5}
