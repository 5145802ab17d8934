# Written by `collsim calibrate`.
format: 1
description: ABCI's second nodes - 8 A100 on NVSwitch, and 4 HDR InfiniBand ports
base: parts/abci-a100-hardware
latency: 2us
node.latency: 0.5us
software.openmpi.version: 4.0
software.mpi.call_overhead: 216.7ns  # was 0.5us
software.mpi.send_overhead: 142.3ns  # was 0.25us
software.mpi.receive_overhead: 227.5ns  # was 0.25us
software.mpi.eager_limit: 64KiB  # was 16KiB
software.mpi.eager_rate: 15.27GB/s  # was 8GB/s
software.mpi.rendezvous_overhead: 1.027us
software.mpi.cache_speedup: 1.574
software.mpi.network_rate: 7.305GB/s
software.mpi.latency: 1.665us  # was 1.1us
software.mpi.node_rate: 6.055GB/s  # was 12GB/s
software.mpi.reduce_rate: 7.361GB/s  # was 8GB/s
software.mpi.gpu_overhead: 1.182us  # was 1us
software.mpi.gpu_rate: 7.367GB/s
software.mpi.gpu_read_rate: 821MB/s  # was 0.5GB/s
software.mpi.staging_overhead: 27.21us  # was 20us
software.mpi.staging_rate: 3.01GB/s  # was 6GB/s
calibration:
  scope: stock
  logs: [abci-a100/osu_all_reduce_cuda_n1_p4.txt, abci-a100/osu_all_reduce_cuda_n1_p8.txt, abci-a100/osu_all_reduce_host_n1_p4.txt, abci-a100/osu_all_reduce_host_n1_p8.txt, abci-a100/osu_broadcast_cuda_n1_p4.txt, abci-a100/osu_broadcast_host_n1_p4.txt, abci-a100/osu_broadcast_host_n1_p8.txt, abci-a100/osu_multi_lat_cuda_pairs1.txt, abci-a100/osu_multi_lat_host_pairs1.txt]
  libraries: [openmpi]
  min_nodes: 1
  max_nodes: 2
  min_size: 1B
  max_size: 32MiB
  undetermined: [efficiency, copy_rate, reduce_rate, node.efficiency, node.pcie.efficiency, fabric.hop_latency, fabric.oversubscription, software.mpi.fetch_latency, software.mpi.exchange_window, software.mpi.piece_overhead, software.mpi.touch_rate]
