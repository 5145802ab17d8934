# Written by `collsim calibrate`.
format: 1
description: 8 AMD MI300X in a full xGMI mesh, and a 400 Gb/s port for each
base: parts/mi300x-hardware
software.nccl.launch_time: 4us
software.nccl.gpus_per_thread: 1
node.efficiency: 0.7097  # was 0.75
software.nccl.call_overhead: 12.18us  # was 12us
software.nccl.ll.node_latency: 254.3ns  # was 0.3us
software.nccl.ll.channel_rate: 4.228GB/s  # was 2.5GB/s
software.nccl.simple.node_latency: 4.485us  # was 0.6us
software.nccl.simple.slice_overhead: 1.245us  # was 1us
software.nccl.simple.channel_rate: 18.78GB/s  # was 12.5GB/s
calibration:
  scope: stock
  logs: [amd-aac/rccl_all_reduce_mi300x_n1.log]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 1
  min_size: 8B
  max_size: 8GiB
  undetermined: [latency, efficiency, copy_rate, reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.ll.network_latency, software.nccl.ll.network_rate, software.nccl.ll128.node_latency, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.network_latency, software.nccl.simple.channel_rate, software.nccl.simple.network_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate]
