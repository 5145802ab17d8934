# Written by `collsim calibrate`.
format: 1
description: ABCI's first nodes - 4 V100 in a full mesh, and an EDR InfiniBand port on each of 2 CPUs
base: parts/abci-v100-hardware
latency: 2us
efficiency: 0.97
node.pcie.efficiency: 0.86
node.latency: 589.6ns  # was 0.5us
node.efficiency: 0.838  # was 0.8
software.nccl.call_overhead: 5.134us  # was 6.6us
software.nccl.ll.node_latency: 142.6ns  # was 0.1us
software.nccl.ll.network_latency: 2.338us  # was 3us
software.nccl.ll.channel_rate: 2.151GB/s  # was 5GB/s
software.nccl.ll.network_rate: 1.831GB/s
software.nccl.ll128.node_latency: 2.325us  # was 1.4us
software.nccl.simple.network_latency: 11.29us  # was 12us
software.nccl.simple.slice_overhead: 1.763us  # was 2us
software.nccl.simple.channel_rate: 11.5GB/s  # was 25GB/s
software.nccl.simple.network_rate: 4.207GB/s
software.mpi.call_overhead: 185.8ns  # was 0.5us
software.mpi.send_overhead: 175.1ns  # was 0.25us
software.mpi.receive_overhead: 313ns  # was 0.25us
software.mpi.eager_rate: 6.646GB/s
software.mpi.rendezvous_overhead: 8.709us
software.mpi.touch_rate: 1.306GB/s
software.mpi.latency: 734.5ns  # was 1.1us
software.mpi.node_latency: 261.2ns  # was 0.2us
software.mpi.node_rate: 3.091GB/s  # was 12GB/s
software.mpi.reduce_rate: 9.061GB/s  # was 8GB/s
software.mpi.staging_overhead: 24.3us
software.mpi.staging_rate: 2.527GB/s
calibration:
  logs: [abci-v100/nccl_all_reduce_n1_g4.log, abci-v100/nccl_all_reduce_n2_g4.log, abci-v100/nccl_all_reduce_n4_g4.log, abci-v100/nccl_broadcast_n1_g4.log, abci-v100/nccl_broadcast_n2_g4.log, abci-v100/osu_all_reduce_cuda_n1_p4.txt, abci-v100/osu_all_reduce_cuda_n2_p4.txt, abci-v100/osu_all_reduce_host_n1_p4.txt, abci-v100/osu_all_reduce_host_n2_p4.txt, abci-v100/osu_broadcast_host_n1_p4.txt, abci-v100/osu_broadcast_host_n2_p4.txt, abci-v100/osu_multi_lat_host_pairs1.txt]
  libraries: [openmpi, nccl]
  min_nodes: 1
  max_nodes: 4
  min_size: 1B
  max_size: 32MiB
  undetermined: [copy_rate, reduce_rate, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.send_overhead, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
