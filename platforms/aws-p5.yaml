# Written by `collsim calibrate`.
format: 1
description: 8 H100 on NVSwitch, and 400 Gb/s of EFA for each
base: parts/aws-p5-hardware
efficiency: 0.92
software.nccl.simple.network_rate: unlimited
software.nccl.ll.network_rate: unlimited
latency: 25.68us  # was 18us
copy_rate: 2.406TB/s  # was 1450GB/s
node.latency: 577.7ns  # was 598.6ns
node.efficiency: 0.7943  # was 0.8096
software.nccl.launch_time: 4.837us  # was 5.594us
software.nccl.launch_time_per_channel: 85ns  # was 62.55ns
software.nccl.send_overhead: 826.1ns  # was 920ns
software.nccl.ll.node_latency: 234.8ns  # was 205.4ns
software.nccl.ll.network_latency: 2.572us  # was 2.712us
software.nccl.ll128.node_latency: 1.172us  # was 1.21us
software.nccl.ll128.network_latency: 6.773us  # was 6.5us
software.nccl.ll128.channel_rate: 14.8GB/s  # was 18GB/s
software.nccl.simple.network_latency: 22.6us  # was 12us
software.nccl.simple.slice_overhead: 2.542us  # was 2.404us
software.nccl.nvls.node_latency: 5.704us  # was 6.719us
software.nccl.nvls.efficiency: 0.7845  # was 0.8344
calibration:
  logs: [aws-p5-h100/nccl_all_reduce_n2_readme.log, aws-p5-h100/nccl_all_reduce_n2_v2.22.log, nvidia-h100-node/nccl_perf.csv]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 2
  min_size: 8B
  max_size: 16GiB
  undetermined: [reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, software.nccl.message_overhead, software.nccl.nvls.slice_overhead]
