title: AMD MI355X, RCCL
site: AMD
fitted_on: nothing more; the base is fitted to one node
source: hisohara/ai-scripts, no licence stated; oracle-quickstart/oci-gpu-quickstarts, UPL-1.0
platform: mi355x
folds:
  - predict:
      - {file: [../sites/amd-aac/rccl_all_reduce_mi355x_n2.log, ../sites/oci-mi355x/rccl_all_reduce_n2.log], nodes: 2, ranks: 16}
figures:
  - {name: "allreduce on 2 nodes, from 1 GiB up", only: {size: [1GiB, 2GiB, 4GiB, 8GiB, 16GiB]}, target_percent: 10}
  - {name: all sizes}
