# Three sites' nodes. ABCI's bandwidth between nodes is not a healthy cluster's, so only its small sizes count.
platform: parts/dgx-a100-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.copy_rate: 805GB/s
logs:
  - file: ../../../shared/measurements/nvidia-a100-node/nccl_perf.csv
    nodes: 1
    only: {dtype: float16}
  - file:
      - ../../../shared/measurements/a100-nvswitch-node/nccl_all_reduce_g8.log
      - ../../../shared/measurements/a100-nvswitch-node/nccl_alltoall_g8.log
    platform.software.nccl.gpus_per_thread: 8
  - file:
      - ../../../shared/measurements/abci-a100/nccl_all_reduce_n2_g8.log
      - ../../../shared/measurements/abci-a100/nccl_all_reduce_n4_g8.log
    platform.software.nccl.version: 2.8
    platform.node.nics: 4
    only: {size: {to: 64KiB}}
