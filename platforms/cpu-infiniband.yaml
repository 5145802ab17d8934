# Written by `collsim calibrate`.
format: 1
description: 128-core CPU nodes with one HDR InfiniBand port on a fat tree; one rank a node by default
base: parts/cpu-infiniband-hardware
software.mpi.call_overhead: 0.1us
latency: 1.1us
efficiency: 0.94
fabric.oversubscription: 1
fabric.core_oversubscription: 1
copy_rate: 9.864GB/s  # was 12GB/s
reduce_rate: 9.288GB/s  # was 8GB/s
fabric.hop_latency: 1.001us  # was 0.2us
software.mpi.send_overhead: 638ns  # was 0.25us
software.mpi.receive_overhead: 132.8ns  # was 0.25us
software.mpi.eager_limit: 32KiB  # was 16KiB
software.mpi.eager_rate: 5.234GB/s
software.mpi.exchange_window: 8MiB
software.mpi.cache_size: 32MiB
software.mpi.cache_speedup: 1.528
software.mpi.touch_rate: 10.36GB/s
calibration:
  logs: [marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv, marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv]
  libraries: [openmpi]
  min_nodes: 32
  max_nodes: 32
  min_size: 32B
  max_size: 512MiB
  undetermined: [node.latency, node.efficiency, node.bus_bandwidth]
