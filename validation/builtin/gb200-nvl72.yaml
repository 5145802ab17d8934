# One tray and one rack. The GB300 has the same NVLink.
platform: parts/gb200-nvl72-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.copy_rate: 3460GB/s
logs:
  - file: ../../../shared/measurements/nvidia-gb200-node/nccl_perf.csv
    nodes: 1
    only: {dtype: float16}
  - file: ../../../shared/measurements/coreweave-gb200-nvl72/nccl_all_reduce_n18.log
    nodes: 18
    ranks: 72
  - ../../../shared/measurements/oci-gb300-nvl72/nccl_all_reduce_n1.log
  - ../../../shared/measurements/oci-gb300-nvl72/nccl_all_reduce_n2.log
  - file: ../../../shared/measurements/oci-gb300-nvl72/nccl_all_reduce_n16.log
    nodes: 16
    ranks: 64
