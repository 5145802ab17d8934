# Written by `collsim calibrate`.
format: 1
description: ABCI's second nodes - 8 A100 on NVSwitch, and 4 HDR InfiniBand ports
base: parts/abci-a100-hardware
efficiency: 0.9299  # was 0.96
software.mpi.call_overhead: 298.8ns  # was 0.5us
software.mpi.send_overhead: 125.3ns  # was 0.25us
software.mpi.receive_overhead: 235.4ns  # was 0.25us
software.mpi.eager_limit: 256KiB  # was 16KiB
software.mpi.eager_rate: 7.518GB/s  # was 8GB/s
software.mpi.rendezvous_overhead: 2.117us
software.mpi.cache_size: 32MiB
software.mpi.cache_speedup: 2.168
software.mpi.latency: 818.2ns  # was 1.1us
software.mpi.node_latency: 197.2ns  # was 0.2us
software.mpi.node_rate: 4.947GB/s  # was 12GB/s
software.mpi.copy_rate: 15.73GB/s  # was 12GB/s
software.mpi.reduce_rate: 8.973GB/s  # was 8GB/s
software.mpi.staging_overhead: 29.09us
software.mpi.staging_rate: 3.06GB/s
calibration:
  logs: [abci-a100/osu_all_reduce_cuda_n1_p4.txt, abci-a100/osu_all_reduce_cuda_n1_p8.txt, abci-a100/osu_all_reduce_host_n1_p4.txt, abci-a100/osu_all_reduce_host_n1_p8.txt, abci-a100/osu_broadcast_host_n1_p4.txt, abci-a100/osu_broadcast_host_n1_p8.txt, abci-a100/osu_multi_lat_host_pairs1.txt]
  libraries: [openmpi]
  min_nodes: 1
  max_nodes: 2
  min_size: 1B
  max_size: 32MiB
  undetermined: [latency, copy_rate, reduce_rate, node.latency, node.efficiency, node.pcie.efficiency, fabric.hop_latency, fabric.oversubscription, software.mpi.fetch_latency, software.mpi.exchange_window]
