# Written by `collsim calibrate`.
format: 1
description: CINECA's Booster nodes - 4 A100 in a full mesh, and 4 HDR100 InfiniBand ports on a dragonfly+
base: parts/leonardo-hardware
efficiency: 1  # was 0.97
fabric.hop_latency: 734.3ns  # was 0.2us
software.mpi.call_overhead: 352.3ns  # was 0.5us
software.mpi.send_overhead: 735.1ns  # was 0.25us
software.mpi.receive_overhead: 140.8ns  # was 0.25us
software.mpi.eager_limit: 128KiB  # was 16KiB
software.mpi.eager_rate: 5.297GB/s  # was 8GB/s
software.mpi.rendezvous_overhead: 2.731us
software.mpi.exchange_window: 4MiB  # was 8MiB
software.mpi.cache_size: 16MiB
software.mpi.cache_speedup: 1.416
software.mpi.touch_rate: 3.476GB/s
software.mpi.latency: 691.1ns  # was 1.1us
software.mpi.copy_rate: 6.852GB/s  # was 12GB/s
software.mpi.reduce_rate: 7.221GB/s  # was 8GB/s
calibration:
  scope: stock
  logs: [leonardo/mpi_all_gather_n32_r32_by_algorithm.csv, leonardo/mpi_all_reduce_n128_r128_by_algorithm.csv]
  libraries: [openmpi]
  min_nodes: 32
  max_nodes: 128
  min_size: 32B
  max_size: 256MiB
  undetermined: [latency, copy_rate, reduce_rate, node.latency, node.efficiency, node.pcie.efficiency, fabric.oversubscription, fabric.core_oversubscription, software.mpi.call_overhead, software.mpi.rendezvous_overhead, software.mpi.node_latency, software.mpi.node_rate]
