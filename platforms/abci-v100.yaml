# Written by `collsim calibrate`.
format: 1
description: ABCI's first nodes - 4 V100 in a full mesh, and an EDR InfiniBand port on each of 2 CPUs
base: parts/abci-v100-hardware
latency: 2us
efficiency: 0.97
node.pcie.efficiency: 0.86
node.latency: 561.9ns  # was 0.5us
node.efficiency: 0.9757  # was 0.8
software.nccl.call_overhead: 5.104us  # was 6.6us
software.nccl.ll.node_latency: 181.6ns  # was 0.1us
software.nccl.ll.network_latency: 2.311us  # was 3us
software.nccl.ll.channel_rate: 2.092GB/s  # was 5GB/s
software.nccl.ll.network_rate: 1.792GB/s
software.nccl.ll128.node_latency: 3.668us  # was 1.4us
software.nccl.simple.network_latency: 10.48us  # was 12us
software.nccl.simple.slice_overhead: 2.371us  # was 2us
software.nccl.simple.channel_rate: 12.66GB/s  # was 25GB/s
software.nccl.simple.network_rate: 4.089GB/s
calibration:
  logs: [abci-v100/nccl_all_reduce_n1_g4.log, abci-v100/nccl_all_reduce_n2_g4.log, abci-v100/nccl_all_reduce_n4_g4.log, abci-v100/nccl_broadcast_n1_g4.log, abci-v100/nccl_broadcast_n2_g4.log]
  libraries: [nccl]
  nodes: [1, 4]
  sizes: [4B, 32MiB]
  undetermined: [copy_rate, reduce_rate, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
