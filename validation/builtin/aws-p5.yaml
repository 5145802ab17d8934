# Two runs on 2 nodes, and another site's node of the same kind, which tells its costs from the network's.
platform: parts/aws-p5-hardware
logs:
  - file:
      - ../../../shared/measurements/aws-p5-h100/nccl_all_reduce_n2_readme.log
      - ../../../shared/measurements/aws-p5-h100/nccl_all_reduce_n2_v2.22.log
    nodes: 2
    ranks: 16
  - file: ../../../shared/measurements/nvidia-h100-node/nccl_perf.csv
    nodes: 1
    only: {dtype: float16}
