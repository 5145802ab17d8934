# Written by `collsim calibrate`.
format: 1
description: 8 A100 on NVSwitch, an HDR InfiniBand port for each, and a rail-optimised fat tree
base: parts/dgx-a100-hardware
latency: 2us
copy_rate: 805GB/s
node.latency: 444.1ns  # was 0.5us
node.efficiency: 0.7831  # was 0.8
software.nccl.call_overhead: 8.585us  # was 6.6us
software.nccl.launch_time: 4.207us  # was 4us
software.nccl.launch_time_per_channel: 217.9ns  # was 0.1us
software.nccl.send_overhead: 863.8ns  # was 1us
software.nccl.ll.node_latency: 440.7ns  # was 0.1us
software.nccl.ll.network_latency: 3.029us  # was 3us
software.nccl.ll.channel_rate: 3.93GB/s  # was 5GB/s
software.nccl.ll128.node_latency: 2.485us  # was 1.4us
software.nccl.simple.node_latency: 1.009us  # was 0.9us
software.nccl.simple.slice_overhead: 4.923us  # was 2us
software.nccl.simple.channel_rate: 14.81GB/s  # was 25GB/s
calibration:
  scope: stock
  logs: [a100-nvswitch-node/nccl_all_reduce_g8.log, a100-nvswitch-node/nccl_alltoall_g8.log, abci-a100/nccl_all_reduce_n2_g8.log, abci-a100/nccl_all_reduce_n4_g8.log, nvidia-a100-node/nccl_perf.csv]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 4
  min_size: 4B
  max_size: 8GiB
  undetermined: [efficiency, reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.message_overhead, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.network_latency, software.nccl.simple.network_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
