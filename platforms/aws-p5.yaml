# Written by `collsim calibrate`.
format: 1
description: 8 H100 on NVSwitch, and 400 Gb/s of EFA for each
base: parts/aws-p5-hardware
efficiency: 0.92
software.nccl.simple.network_rate: unlimited
software.nccl.ll.network_rate: unlimited
software.nccl.ll128.channel_rate: 25GB/s
latency: 21.39us  # was 18us
copy_rate: 2.518TB/s  # was 1450GB/s
node.latency: 574.3ns  # was 598.6ns
node.efficiency: 0.7823  # was 0.8096
software.nccl.call_overhead: 4.731us  # was 4.624us
software.nccl.launch_time: 5.225us  # was 5.594us
software.nccl.launch_time_per_channel: 67.13ns  # was 62.55ns
software.nccl.send_overhead: 807.7ns  # was 920ns
software.nccl.ll.node_latency: 225.9ns  # was 205.4ns
software.nccl.ll.channel_rate: 8.442GB/s  # was 7.929GB/s
software.nccl.ll128.node_latency: 743.9ns  # was 1.21us
software.nccl.ll128.network_latency: 6.088us  # was 6.5us
software.nccl.simple.network_latency: 56.62us  # was 12us
software.nccl.nvls.node_latency: 5.427us  # was 6.719us
software.nccl.nvls.efficiency: 0.8077  # was 0.8344
calibration:
  scope: stock
  logs: [aws-p5-h100/nccl_all_reduce_n2_readme.log, aws-p5-h100/nccl_all_reduce_n2_v2.22.log, nvidia-h100-node/nccl_perf.csv]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 2
  min_size: 8B
  max_size: 16GiB
  undetermined: [reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, software.nccl.message_overhead, software.nccl.ll.network_latency, software.nccl.nvls.slice_overhead, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate]
