title: Two A100 clouds
fitted_on: nothing from either site
source: dstackai/dstack (Crusoe), MPL-2.0; oracle-quickstart/oci-hpc-oke, no licence stated
platform: dgx-a100
folds:
  - predict:
      - {file: [crusoe-a100/nccl_all_reduce_n2.log, oci-a100/nccl_all_reduce_n2.log], nodes: 2, ranks: 16}
figures:
  - {name: "Crusoe, allreduce on 2 nodes", files: [crusoe-a100], target_percent: 12}
  - {name: "OCI, allreduce on 2 nodes", files: [oci-a100], target_percent: 12}
  - {name: both together, target_percent: 12}
