# Written by `collsim calibrate`.
format: 1
description: 8 AMD MI355X in a full xGMI mesh, and a 400 Gb/s RoCE port for each
base: parts/mi355x-hardware
node.efficiency: 0.7673  # was 0.7097
calibration:
  scope: stock
  logs: [oci-mi355x/rccl_all_reduce_n1.log]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 1
  min_size: 8GiB
  max_size: 16GiB
  undetermined: [latency, efficiency, copy_rate, reduce_rate, node.latency, node.pcie.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, software.nccl.call_overhead, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.ll.node_latency, software.nccl.ll.network_latency, software.nccl.ll.channel_rate, software.nccl.ll.network_rate, software.nccl.ll128.node_latency, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.simple.network_latency, software.nccl.simple.slice_overhead, software.nccl.simple.channel_rate, software.nccl.simple.network_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate]
