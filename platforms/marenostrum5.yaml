# Written by `collsim calibrate`.
format: 1
description: BSC's accelerated nodes - 4 H100 in a full mesh, and 4 NDR200 InfiniBand ports
base: parts/marenostrum5-hardware
latency: 2us
efficiency: 0.97
node.pcie.efficiency: 0.86
node.efficiency: 0.7814  # was 0.8096
fabric.hop_latency: 418.4ns  # was 0.2us
software.nccl.call_overhead: 4.29us  # was 4.624us
software.nccl.ll.node_latency: 243.5ns  # was 205.4ns
software.nccl.ll.network_latency: 1.573us  # was 2.712us
software.nccl.ll.channel_rate: 9.082GB/s  # was 7.929GB/s
software.nccl.ll128.node_latency: 1.049us  # was 1.21us
software.nccl.ll128.network_latency: 9.242us  # was 6.5us
software.nccl.ll128.channel_rate: 13.84GB/s  # was 18GB/s
software.nccl.simple.slice_overhead: 1.534us  # was 2.404us
software.nccl.simple.channel_rate: 26.38GB/s  # was 23.59GB/s
software.mpi.call_overhead: 7.175us  # was 0.5us
software.mpi.send_overhead: 188.6ns  # was 0.25us
software.mpi.receive_overhead: 182.1ns  # was 0.25us
software.mpi.eager_limit: 8KiB  # was 16KiB
software.mpi.eager_rate: 7.643GB/s
software.mpi.rendezvous_overhead: 1.149us
software.mpi.exchange_window: 8MiB
software.mpi.cache_size: 32MiB
software.mpi.cache_speedup: 1.473
software.mpi.touch_rate: 9.461GB/s
software.mpi.latency: 1.334us  # was 1.1us
software.mpi.copy_rate: 9.154GB/s  # was 12GB/s
software.mpi.reduce_rate: 9.597GB/s  # was 8GB/s
calibration:
  scope: stock
  logs: [alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log, marenostrum5-acc/nccl_all_reduce_n4_r16_by_algorithm.csv, marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv, marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv]
  libraries: [openmpi, nccl]
  min_nodes: 1
  max_nodes: 32
  min_size: 8B
  max_size: 4GiB
  undetermined: [copy_rate, reduce_rate, node.pcie.socket_bandwidth, fabric.oversubscription, fabric.core_oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.simple.node_latency, software.nccl.simple.network_latency, software.nccl.simple.network_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency, software.mpi.node_latency, software.mpi.node_rate]
