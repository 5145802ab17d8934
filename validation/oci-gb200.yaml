title: OCI, GB200
site: OCI
fitted_on: allreduce on one node, from 8 GiB up; the bus bandwidth of the predicted log is that of 64 GPUs
source: oracle-quickstart/oci-gpu-quickstarts, UPL-1.0
platform: {base: gb200-nvl72, node.domain: 16}
folds:
  - fit:
      - {file: ../sites/oci-gb200/nccl_all_reduce_n1.log, nodes: 1, ranks: 4, collective: allreduce, only.size.from: 8GiB}
    predict:
      - {file: ../sites/oci-gb200/nccl_all_reduce_n2.log, ranks_per_node: 4, collective: allreduce, only.size.from: 8GiB}
