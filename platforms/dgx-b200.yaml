# Written by `collsim calibrate`.
format: 1
description: 8 B200 on NVSwitch, an NDR InfiniBand port for each, and a rail-optimised fat tree
base: parts/dgx-b200-hardware
latency: 2us
efficiency: 0.97
copy_rate: 3460GB/s
software.nccl.simple.network_rate: unlimited
software.nccl.ll.network_rate: unlimited
software.nccl.ll128.node_latency: 1.723us
node.latency: 1.051us  # was 0.5us
software.nccl.call_overhead: 7.606us  # was 6.6us
software.nccl.launch_time: 7.237us  # was 4us
software.nccl.send_overhead: 1.475us  # was 1us
software.nccl.ll.node_latency: 195.5ns  # was 0.1us
software.nccl.ll.network_latency: 3.876us  # was 3us
software.nccl.ll.channel_rate: 7.802GB/s  # was 5GB/s
software.nccl.ll128.channel_rate: 15.93GB/s  # was 18GB/s
software.nccl.simple.node_latency: 805.1ns  # was 0.9us
software.nccl.simple.network_latency: 20.09us  # was 12us
software.nccl.simple.slice_overhead: 3.806us  # was 2us
software.nccl.simple.channel_rate: 36.16GB/s  # was 25GB/s
software.nccl.nvls.node_latency: 14.68us  # was 8.7us
software.nccl.nvls.efficiency: 0.6543  # was 0.83
calibration:
  scope: stock
  logs: [lambda-b200/nccl_all_reduce_n2.log, nvidia-b200-node/nccl_perf.csv]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 2
  min_size: 8B
  max_size: 2GiB
  undetermined: [reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.nvls.slice_overhead, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate]
