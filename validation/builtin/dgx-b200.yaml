# One node at NVIDIA, and two at Lambda. Their large sizes ran as an NVLS tree, which NVLink limits, so the network's
# rates are kept from the fit. So is LL128's latency, which few rows feel; it is gb200-nvl72's.
platform: parts/dgx-b200-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.efficiency: 0.97
platform.copy_rate: 3460GB/s
platform.software.nccl.simple.network_rate: unlimited
platform.software.nccl.ll.network_rate: unlimited
platform.software.nccl.ll128.node_latency: 1.723us
logs:
  - file: ../../../shared/measurements/nvidia-b200-node/nccl_perf.csv
    nodes: 1
    only: {dtype: float16}
  - file: ../../../shared/measurements/lambda-b200/nccl_all_reduce_n2.log
    nodes: 2
    ranks: 16
    platform.software.nccl.version: 2.26
