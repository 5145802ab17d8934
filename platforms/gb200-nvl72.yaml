# Written by `collsim calibrate`.
format: 1
description: Trays of 4 Blackwell GPUs, 18 to an NVLink domain, and a 400 Gb/s port for each GPU
base: parts/gb200-nvl72-hardware
latency: 2us
copy_rate: 3460GB/s
node.latency: 1.064us  # was 0.5us
node.efficiency: 0.795  # was 0.802
software.nccl.call_overhead: 8.165us  # was 6.6us
software.nccl.launch_time: 7.293us  # was 4us
software.nccl.launch_time_per_channel: 101.8ns  # was 0.1us
software.nccl.send_overhead: 958.8ns  # was 1us
software.nccl.ll.node_latency: 155.9ns  # was 0.1us
software.nccl.ll.channel_rate: 8.411GB/s  # was 5GB/s
software.nccl.ll128.node_latency: 1.723us  # was 1.4us
software.nccl.simple.node_latency: 648.9ns  # was 0.9us
software.nccl.simple.slice_overhead: 3.298us  # was 2us
software.nccl.simple.channel_rate: 33.94GB/s  # was 25GB/s
software.nccl.nvls.node_latency: 22.2us  # was 8.7us
software.nccl.nvls.efficiency: 0.6545  # was 0.83
calibration:
  scope: stock
  logs: [coreweave-gb200-nvl72/nccl_all_reduce_n18.log, nvidia-gb200-node/nccl_perf.csv, oci-gb300-nvl72/nccl_all_reduce_n1.log, oci-gb300-nvl72/nccl_all_reduce_n16.log, oci-gb300-nvl72/nccl_all_reduce_n2.log]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 18
  min_size: 512B
  max_size: 16GiB
  undetermined: [efficiency, reduce_rate, node.pcie.efficiency, fabric.hop_latency, fabric.oversubscription, software.nccl.message_overhead, software.nccl.ll.network_latency, software.nccl.ll.network_rate, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.network_latency, software.nccl.simple.network_rate, software.nccl.nvls.slice_overhead]
