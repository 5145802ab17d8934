# Written by `collsim calibrate`.
format: 1
description: ABCI's first nodes - 4 V100 in a full mesh, and an EDR InfiniBand port on each of 2 CPUs
base: parts/abci-v100-hardware
latency: 2us
efficiency: 0.97
node.pcie.efficiency: 0.86
node.latency: 560.8ns  # was 0.5us
node.efficiency: 0.9776  # was 0.8
software.nccl.call_overhead: 5.099us  # was 6.6us
software.nccl.ll.node_latency: 177.1ns  # was 0.1us
software.nccl.ll.network_latency: 2.353us  # was 3us
software.nccl.ll.channel_rate: 2.083GB/s  # was 5GB/s
software.nccl.ll.network_rate: 1.793GB/s
software.nccl.ll128.node_latency: 3.67us  # was 1.4us
software.nccl.simple.network_latency: 10.51us  # was 12us
software.nccl.simple.slice_overhead: 2.316us  # was 2us
software.nccl.simple.channel_rate: 12.61GB/s  # was 25GB/s
software.nccl.simple.network_rate: 4.092GB/s
calibration:
  logs: [abci-v100/nccl_all_reduce_n1_g4.log, abci-v100/nccl_all_reduce_n2_g4.log, abci-v100/nccl_all_reduce_n4_g4.log, abci-v100/nccl_broadcast_n1_g4.log, abci-v100/nccl_broadcast_n2_g4.log]
  libraries: [nccl]
  nodes: [1, 4]
  sizes: [4B, 32MiB]
  undetermined: [copy_rate, reduce_rate, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
