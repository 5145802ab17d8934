# Written by `collsim calibrate`.
format: 1
description: CSCS's nodes of 4 GH200 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/alps-hardware
latency: 2us
efficiency: 0.9089  # was 0.96
node.latency: 463.8ns  # was 0.5us
node.efficiency: 0.7732  # was 0.824
software.nccl.call_overhead: 5.515us  # was 6.6us
software.nccl.rendezvous_latency: 5.76us  # was 4us
software.nccl.rendezvous_gap: 3.773us  # was 4us
software.nccl.far_nic_gap: 11.81us  # was 4us
software.nccl.ll.node_latency: 160.9ns  # was 0.1us
software.nccl.ll.network_latency: 3.175us  # was 3us
software.nccl.ll.channel_rate: 10.31GB/s  # was 5GB/s
software.nccl.ll.network_rate: 444.9MB/s
software.nccl.ll128.node_latency: 1.357us  # was 1.4us
software.nccl.simple.network_latency: 8.813us  # was 12us
software.nccl.simple.slice_overhead: 1.386us  # was 2us
software.nccl.simple.channel_rate: 31.91GB/s  # was 25GB/s
calibration:
  logs: [alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log, alps-gh200/nccl_all_reduce_n2_ofi1.9.2.log, alps-gh200/nccl_all_reduce_n4_ofi1.9.2.log]
  libraries: [nccl]
  nodes: [1, 4]
  sizes: [8B, 4GiB]
  undetermined: [copy_rate, reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.simple.network_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
