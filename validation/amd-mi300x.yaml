title: AMD MI300X and MI325X, RCCL
site: AMD
healthy: false
fitted_on: nothing more; the base is fitted to one node of MI300X at the same cloud
source: hisohara/ai-scripts, no licence stated
platform: mi300x
folds:
  - predict:
      - {file: ../sites/amd-aac/rccl_all_reduce_mi300x_n2.log, nodes: 2, ranks: 16}
      - {file: ../sites/amd-aac/rccl_all_reduce_mi325x_ring_n2.log, nodes: 2, ranks: 16, algorithm: nccl-ring}
      - {file: ../sites/amd-aac/rccl_all_reduce_mi325x_ring_n4.log, nodes: 4, ranks: 32, algorithm: nccl-ring}
      - {file: ../sites/amd-aac/rccl_all_reduce_mi325x_ring_n8.log, nodes: 8, ranks: 64, algorithm: nccl-ring}
figures:
  - {name: "allreduce on 2 to 8 nodes, from 1 GiB up", only: {size: [1GiB, 2GiB, 4GiB, 8GiB, 16GiB]}, target_percent: 10}
  - {name: "all sizes; the small ones of this site are not healthy"}
