# Written by `collsim calibrate`.
format: 1
description: ABCI's first nodes - 4 V100 in a full mesh, and an EDR InfiniBand port on each of 2 CPUs
base: parts/abci-v100-hardware
latency: 2us
efficiency: 0.97
node.pcie.efficiency: 0.86
software.openmpi.version: 4.0
node.latency: 538.1ns  # was 0.5us
software.nccl.call_overhead: 5.48us  # was 6.6us
software.nccl.ll.node_latency: 101.5ns  # was 0.1us
software.nccl.ll.network_latency: 2.59us  # was 3us
software.nccl.ll.channel_rate: 2.196GB/s  # was 5GB/s
software.nccl.ll128.node_latency: 1.716us  # was 1.4us
software.nccl.simple.network_latency: 11.24us  # was 12us
software.nccl.simple.slice_overhead: 2.071us  # was 2us
software.nccl.simple.channel_rate: 19.36GB/s  # was 25GB/s
software.nccl.simple.network_rate: 4.143GB/s
software.mpi.call_overhead: 271.5ns  # was 0.5us
software.mpi.send_overhead: 136.6ns  # was 0.25us
software.mpi.receive_overhead: 383.2ns  # was 0.25us
software.mpi.fetch_latency: 613.8ns
software.mpi.eager_limit: 64KiB  # was 16KiB
software.mpi.cache_speedup: 1.615
software.mpi.latency: 1.007us  # was 1.1us
software.mpi.node_latency: 222.6ns  # was 0.2us
software.mpi.node_rate: 2.164GB/s  # was 12GB/s
software.mpi.copy_rate: 12.63GB/s  # was 12GB/s
software.mpi.reduce_rate: 7.292GB/s  # was 8GB/s
software.mpi.gpu_rate: 9.855GB/s
software.mpi.gpu_read_rate: 422.6MB/s  # was 0.5GB/s
software.mpi.staging_overhead: 22.66us  # was 20us
software.mpi.staging_rate: 2.245GB/s  # was 6GB/s
calibration:
  scope: stock
  logs: [abci-v100/nccl_all_reduce_n1_g4.log, abci-v100/nccl_all_reduce_n2_g4.log, abci-v100/nccl_all_reduce_n4_g4.log, abci-v100/nccl_broadcast_n1_g4.log, abci-v100/nccl_broadcast_n2_g4.log, abci-v100/osu_all_reduce_cuda_n1_p4.txt, abci-v100/osu_all_reduce_cuda_n2_p4.txt, abci-v100/osu_all_reduce_host_n1_p4.txt, abci-v100/osu_all_reduce_host_n2_p4.txt, abci-v100/osu_broadcast_cuda_n1_p4.txt, abci-v100/osu_broadcast_host_n1_p4.txt, abci-v100/osu_broadcast_host_n2_p4.txt, abci-v100/osu_multi_lat_cuda_pairs1.txt, abci-v100/osu_multi_lat_host_pairs1.txt]
  libraries: [openmpi, nccl]
  min_nodes: 1
  max_nodes: 4
  min_size: 1B
  max_size: 32MiB
  undetermined: [copy_rate, reduce_rate, fabric.hop_latency, fabric.oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.launch_time_per_peer, software.nccl.send_overhead, software.nccl.proxy_time_per_peer, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.simple.node_latency, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate, software.mpi.piece_overhead, software.mpi.memory_bandwidth, software.mpi.touch_rate]
