# Written by `collsim calibrate`.
format: 1
description: 128-core CPU nodes with one HDR InfiniBand port on a fat tree; one rank a node by default
base: parts/cpu-infiniband-hardware
software.mpi.call_overhead: 0.1us
latency: 1.1us
efficiency: 0.94
fabric.hop_latency: 0.2us
fabric.oversubscription: 1
fabric.core_oversubscription: 1
copy_rate: 9.237GB/s  # was 12GB/s
reduce_rate: 8.007GB/s  # was 8GB/s
software.mpi.eager_limit: 32KiB  # was 16KiB
software.mpi.eager_rate: 4.613GB/s
software.mpi.exchange_window: 8MiB
software.mpi.cache_speedup: 1.512
calibration:
  scope: stock
  logs: [marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv, marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv]
  libraries: [openmpi]
  min_nodes: 32
  max_nodes: 32
  min_size: 16KiB
  max_size: 512MiB
  undetermined: [node.latency, node.efficiency, node.bus_bandwidth, software.mpi.piece_overhead, software.mpi.memory_bandwidth]
