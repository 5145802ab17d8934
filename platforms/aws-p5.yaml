# Written by `collsim calibrate`.
format: 1
description: 8 H100 on NVSwitch, and 400 Gb/s of EFA for each
base: parts/aws-p5-hardware
latency: 22.92us  # was 18us
copy_rate: 2.393TB/s  # was 1450GB/s
node.latency: 579.9ns  # was 598.6ns
node.efficiency: 0.796  # was 0.8096
software.nccl.launch_time: 4.859us  # was 5.594us
software.nccl.launch_time_per_channel: 84.33ns  # was 62.55ns
software.nccl.send_overhead: 822.2ns  # was 920ns
software.nccl.ll.node_latency: 235.5ns  # was 205.4ns
software.nccl.ll.channel_rate: 8.134GB/s  # was 7.929GB/s
software.nccl.ll.network_rate: 353.6MB/s
software.nccl.ll128.node_latency: 1.173us  # was 1.21us
software.nccl.ll128.network_latency: 6.909us  # was 6.5us
software.nccl.ll128.channel_rate: 12.84GB/s  # was 18GB/s
software.nccl.simple.network_latency: 13.79us  # was 12us
software.nccl.simple.slice_overhead: 2.556us  # was 2.404us
software.nccl.simple.network_rate: 1.958GB/s
software.nccl.nvls.node_latency: 6.01us  # was 6.719us
calibration:
  logs: [aws-p5-h100/nccl_all_reduce_n2_readme.log, aws-p5-h100/nccl_all_reduce_n2_v2.22.log, nvidia-h100-node/nccl_perf.csv]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 2
  min_size: 8B
  max_size: 16GiB
  undetermined: [efficiency, reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, software.nccl.message_overhead, software.nccl.nvls.slice_overhead]
