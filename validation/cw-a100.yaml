title: A cloud node of 8 A100
fitted_on: allreduce on 2 and 4 GPUs
source: abhivijay96/nccl-tests, BSD-3-Clause
platform: dgx-a100
folds:
  - fit:
      - ../sites/cw-a100/nccl_all_reduce_g2.log
      - ../sites/cw-a100/nccl_all_reduce_g4.log
    predict:
      - file: [../sites/cw-a100/nccl_all_reduce_g3.log, ../sites/cw-a100/nccl_all_reduce_g6.log, ../sites/cw-a100/nccl_all_reduce_g8.log]
      - ../sites/cw-a100/nccl_all_gather_g2.log
      - ../sites/cw-a100/nccl_all_gather_g3.log
      - ../sites/cw-a100/nccl_all_gather_g4.log
      - ../sites/cw-a100/nccl_all_gather_g6.log
      - ../sites/cw-a100/nccl_all_gather_g8.log
      - ../sites/cw-a100/nccl_alltoall_g2.log
      - ../sites/cw-a100/nccl_alltoall_g3.log
      - ../sites/cw-a100/nccl_alltoall_g4.log
      - ../sites/cw-a100/nccl_alltoall_g6.log
      - ../sites/cw-a100/nccl_alltoall_g8.log
      - ../sites/cw-a100/nccl_broadcast_g2.log
      - ../sites/cw-a100/nccl_broadcast_g3.log
      - ../sites/cw-a100/nccl_broadcast_g4.log
      - ../sites/cw-a100/nccl_broadcast_g6.log
      - ../sites/cw-a100/nccl_broadcast_g8.log
