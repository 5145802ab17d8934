title: One node of 8 A100
fitted_on: allreduce and alltoall
source: microsoft/superbenchmark, MIT
platform: parts/dgx-a100-hardware
folds:
  - fit:
      - a100-nvswitch-node/nccl_all_reduce_g8.log
      - a100-nvswitch-node/nccl_alltoall_g8.log
    predict:
      - a100-nvswitch-node/nccl_all_gather_g8.log
      - a100-nvswitch-node/nccl_broadcast_g8.log
figures:
  - {name: allgather and broadcast, target_percent: 5}
