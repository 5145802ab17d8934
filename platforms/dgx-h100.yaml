# Written by `collsim calibrate`.
format: 1
description: 8 H100 on NVSwitch, an NDR InfiniBand port for each, and a rail-optimised fat tree
base: parts/dgx-h100-hardware
latency: 2us
copy_rate: 1450GB/s
efficiency: 0.9817  # was 0.97
node.latency: 598.6ns  # was 0.5us
node.efficiency: 0.8096  # was 0.824
software.nccl.call_overhead: 4.624us  # was 6.6us
software.nccl.launch_time: 5.594us  # was 4us
software.nccl.launch_time_per_channel: 62.55ns  # was 0.1us
software.nccl.send_overhead: 920ns  # was 1us
software.nccl.ll.node_latency: 205.4ns  # was 0.1us
software.nccl.ll.network_latency: 2.712us  # was 3us
software.nccl.ll.channel_rate: 7.929GB/s  # was 5GB/s
software.nccl.ll128.node_latency: 1.21us  # was 1.4us
software.nccl.simple.node_latency: 904.4ns  # was 0.9us
software.nccl.simple.slice_overhead: 2.404us  # was 2us
software.nccl.simple.channel_rate: 23.59GB/s  # was 25GB/s
software.nccl.nvls.node_latency: 6.719us  # was 8.7us
software.nccl.nvls.efficiency: 0.8344  # was 0.83
calibration:
  scope: stock
  logs: [h100-10node/nccl_multi_n1_g8_a.log, h100-10node/nccl_multi_n2_g8.log, h100-nvswitch-box/nccl_all_reduce_g4.log, h100-nvswitch-box/nccl_all_reduce_g4_algo_sweep.txt, h100-nvswitch-box/nccl_all_reduce_g4_proto_sweep.txt, mghpcc-dgx-h100/nccl_all_reduce_n2_g1.log, mghpcc-dgx-h100/nccl_all_reduce_n2_g2.log, mghpcc-dgx-h100/nccl_all_reduce_n2_g8.log, nvidia-h100-node/nccl_perf.csv]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 2
  min_size: 8B
  max_size: 16GiB
  undetermined: [reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.network_latency, software.nccl.simple.network_rate, software.nccl.nvls.slice_overhead]
