# Written by `collsim calibrate`.
format: 1
description: CSCS's nodes of 4 GH200 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/alps-hardware
latency: 2us
efficiency: 0.9084  # was 0.96
node.latency: 466.2ns  # was 0.5us
node.efficiency: 0.7754  # was 0.824
software.nccl.call_overhead: 5.474us  # was 6.6us
software.nccl.rendezvous_latency: 4.841us  # was 4us
software.nccl.rendezvous_gap: 3.689us  # was 4us
software.nccl.far_nic_gap: 11.82us  # was 4us
software.nccl.ll.node_latency: 164.7ns  # was 0.1us
software.nccl.ll.network_latency: 3.154us  # was 3us
software.nccl.ll.channel_rate: 10.12GB/s  # was 5GB/s
software.nccl.ll.network_rate: 405.7MB/s
software.nccl.simple.network_latency: 6.701us  # was 12us
software.nccl.simple.slice_overhead: 1.426us  # was 2us
software.nccl.simple.channel_rate: 30.74GB/s  # was 25GB/s
software.mpi.call_overhead: 531.2ns  # was 0.5us
software.mpi.send_overhead: 322.5ns  # was 0.25us
software.mpi.receive_overhead: 1.352us  # was 0.25us
software.mpi.node_rate: 2.303GB/s  # was 12GB/s
calibration:
  scope: stock
  logs: [alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log, alps-gh200/nccl_all_reduce_n2_ofi1.9.2.log, alps-gh200/nccl_all_reduce_n4_ofi1.9.2.log, alps-gh200/osu_alltoall_host_n2.txt]
  libraries: [openmpi, nccl]
  min_nodes: 1
  max_nodes: 4
  min_size: 1B
  max_size: 4GiB
  undetermined: [copy_rate, reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency, software.mpi.fetch_latency, software.mpi.exchange_window, software.mpi.cache_size, software.mpi.cache_speedup, software.mpi.touch_rate, software.mpi.latency, software.mpi.node_latency, software.mpi.copy_rate, software.mpi.reduce_rate]
