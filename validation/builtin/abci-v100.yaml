# The runs of up to 4 nodes.
platform: parts/abci-v100-hardware
platform.latency: 2us
platform.efficiency: 0.97
platform.node.pcie.efficiency: 0.86
logs:
  - ../../../shared/measurements/abci-v100/nccl_all_reduce_n1_g4.log
  - ../../../shared/measurements/abci-v100/nccl_all_reduce_n2_g4.log
  - ../../../shared/measurements/abci-v100/nccl_all_reduce_n4_g4.log
  - ../../../shared/measurements/abci-v100/nccl_broadcast_n1_g4.log
  - ../../../shared/measurements/abci-v100/nccl_broadcast_n2_g4.log
