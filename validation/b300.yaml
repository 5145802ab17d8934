title: B300
site: OCI
fitted_on: no log of a B300
source: oracle-quickstart/oci-gpu-quickstarts, UPL-1.0
platform: dgx-b300
folds:
  - predict:
      - {file: [../sites/oci-b300/nccl_all_reduce_n1.log, ../sites/oci-b300/nccl_alltoall_n1.log], nodes: 1, ranks: 8}
      - {file: [../sites/oci-b300/nccl_all_reduce_n2.log, ../sites/oci-b300/nccl_alltoall_n2.log], nodes: 2, ranks: 16}
figures:
  - {name: "allreduce and alltoall of 8 GiB and more, on 1 and 2 nodes"}
