# One node's two largest sizes, which tell only the links' efficiency. The runs on two nodes test the model.
platform: parts/mi355x-hardware
platform.calibration.scope: stock
logs:
  - {file: ../../../shared/sites/oci-mi355x/rccl_all_reduce_n1.log, nodes: 1, ranks: 8}
