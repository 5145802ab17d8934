# Written by `collsim calibrate`.
format: 1
description: BSC's accelerated nodes - 4 H100 in a full mesh, and 4 NDR200 InfiniBand ports
base: parts/marenostrum5-hardware
latency: 2us
efficiency: 0.97
node.pcie.efficiency: 0.86
node.latency: 667.1ns  # was 597ns
node.efficiency: 0.7764  # was 0.8076
software.nccl.call_overhead: 3.9us  # was 4.662us
software.nccl.ll.node_latency: 253.9ns  # was 202ns
software.nccl.ll.network_latency: 1.09us  # was 2.699us
software.nccl.ll.channel_rate: 9.472GB/s  # was 8.027GB/s
software.nccl.ll.network_rate: 2.455GB/s
software.nccl.ll128.node_latency: 1.045us  # was 1.203us
software.nccl.ll128.network_latency: 9.274us  # was 6.5us
software.nccl.ll128.channel_rate: 13.98GB/s  # was 18GB/s
software.nccl.simple.slice_overhead: 1.472us  # was 2.489us
software.nccl.simple.channel_rate: 29.79GB/s  # was 23.66GB/s
software.nccl.simple.network_rate: 11.56GB/s
calibration:
  logs: [alps-gh200/nccl_all_reduce_n1_ofi1.9.2.log, marenostrum5-acc/nccl_all_reduce_n4_r16_by_algorithm.csv]
  libraries: [nccl]
  nodes: [1, 4]
  sizes: [8B, 4GiB]
  undetermined: [copy_rate, reduce_rate, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.message_overhead, software.nccl.simple.node_latency, software.nccl.simple.network_latency, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
