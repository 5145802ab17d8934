title: Kestrel, NCCL
fitted_on: allreduce on 16 nodes to predict allgather, and the reverse
source: NREL/ESIFHPC4, no licence stated
platform: {base: alps, node.nics: 2}
folds:
  - fit:
      - {file: ../sites/kestrel-h100/nccl_all_reduce_n16.log, nodes: 16, ranks: 64}
    predict:
      - {file: ../sites/kestrel-h100/nccl_all_gather_n16.log, nodes: 16, ranks: 64}
  - fit:
      - {file: ../sites/kestrel-h100/nccl_all_gather_n16.log, nodes: 16, ranks: 64}
    predict:
      - {file: ../sites/kestrel-h100/nccl_all_reduce_n16.log, nodes: 16, ranks: 64}
