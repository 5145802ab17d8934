# Written by `collsim calibrate`.
format: 1
description: 8 H100 on NVSwitch, and 400 Gb/s of EFA for each
base: parts/aws-p5-hardware
latency: 25.18us  # was 18us
copy_rate: 2.196TB/s  # was 1450GB/s
node.latency: 574.8ns  # was 597ns
node.efficiency: 0.7893  # was 0.8076
software.nccl.call_overhead: 4.726us  # was 4.662us
software.nccl.launch_time: 4.505us  # was 5.587us
software.nccl.launch_time_per_channel: 95.29ns  # was 62.81ns
software.nccl.ll.node_latency: 221.9ns  # was 202ns
software.nccl.ll.network_latency: 2.714us  # was 2.699us
software.nccl.ll.channel_rate: 8.322GB/s  # was 8.027GB/s
software.nccl.ll128.node_latency: 1.153us  # was 1.203us
software.nccl.ll128.network_latency: 6.773us  # was 6.5us
software.nccl.ll128.channel_rate: 14.02GB/s  # was 18GB/s
software.nccl.simple.node_latency: 1.676us  # was 1.411us
software.nccl.simple.network_latency: 12.84us  # was 12us
software.nccl.simple.slice_overhead: 2.452us  # was 2.489us
software.nccl.simple.channel_rate: 24.07GB/s  # was 23.66GB/s
software.nccl.simple.network_rate: 1.964GB/s
software.nccl.nvls.node_latency: 6.046us  # was 6.719us
software.nccl.nvls.efficiency: 0.8429  # was 0.8364
calibration:
  logs: [aws-p5-h100/nccl_all_reduce_n2_readme.log, aws-p5-h100/nccl_all_reduce_n2_v2.22.log, nvidia-h100-node/nccl_perf.csv]
  libraries: [nccl]
  nodes: [1, 2]
  sizes: [8B, 16GiB]
  undetermined: [efficiency, reduce_rate, node.pcie.efficiency, node.pcie.socket_bandwidth, software.nccl.message_overhead, software.nccl.nvls.slice_overhead]
