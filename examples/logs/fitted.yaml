# Written by `collsim calibrate`.
format: 1
base: dgx-h100
software.nccl.gpus_per_thread: 1
latency: 2.453us  # was 2us
efficiency: 0.9331  # was 0.9817
node.latency: 647.6ns  # was 598.6ns
node.efficiency: 0.7981  # was 0.8096
software.nccl.call_overhead: 6.064us  # was 4.624us
software.nccl.ll.node_latency: 235.7ns  # was 205.4ns
software.nccl.ll.network_latency: 3.22us  # was 2.712us
software.nccl.ll128.network_latency: 6.798us  # was 6.5us
software.nccl.ll128.channel_rate: 17.61GB/s  # was 18GB/s
software.nccl.simple.channel_rate: 24.27GB/s  # was 23.59GB/s
software.nccl.nvls.efficiency: 0.8028  # was 0.8344
calibration:
  logs: [four-nodes.log, one-node.log]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 4
  min_size: 16B
  max_size: 1GiB
  undetermined: [copy_rate, reduce_rate, node.pcie.efficiency, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.launch_time, software.nccl.launch_time_per_channel, software.nccl.launch_time_per_peer, software.nccl.send_overhead, software.nccl.proxy_time_per_peer, software.nccl.ll128.node_latency, software.nccl.simple.node_latency, software.nccl.simple.slice_overhead, software.nccl.simple.network_rate, software.nccl.nvls.slice_overhead, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate]
  error: 0.036
  residuals:
    - {library: nccl, collective: allreduce, algorithm: nccl-nvls simple stream, nodes: 1, ranks: 8, sizes: [4MiB, 16MiB, 64MiB, 256MiB, 1GiB], factors: [1.019, 1.026, 1.011, 0.991, 0.999]}
    - {library: nccl, collective: allreduce, algorithm: nccl-ring ll stream, nodes: 1, ranks: 8, sizes: [16B, 64B, 256B, 1KiB, 4KiB, 16KiB, 64KiB, 256KiB, 1MiB], factors: [1.046, 0.998, 0.969, 0.970, 0.995, 1.024, 1.011, 0.980, 1.003]}
    - {library: nccl, collective: allreduce, algorithm: nccl-nvls-tree simple stream, nodes: 4, ranks: 32, sizes: [16MiB, 64MiB, 256MiB], factors: [1.024, 1.014, 1.003]}
    - {library: nccl, collective: allreduce, algorithm: nccl-ring simple stream, nodes: 4, ranks: 32, sizes: [1GiB], factors: [1.002]}
    - {library: nccl, collective: allreduce, algorithm: nccl-tree ll stream, nodes: 4, ranks: 32, sizes: [16B, 64B, 256B, 1KiB, 4KiB, 16KiB, 64KiB], factors: [1.044, 1.005, 1.014, 0.992, 0.987, 0.998, 0.990]}
    - {library: nccl, collective: allreduce, algorithm: nccl-tree ll128 stream, nodes: 4, ranks: 32, sizes: [256KiB, 1MiB, 4MiB], factors: [0.996, 1.028, 0.985]}
  spreads:
    - {library: nccl, collective: allreduce, nodes: 4, ranks: 32, sizes: [1KiB, 1MiB, 256MiB], factors: [1.082, 1.086, 1.144]}
    - {library: nccl, collective: allreduce, nodes: 16, ranks: 64, sizes: [1KiB, 1MiB, 256MiB], factors: [1.129, 1.197, 1.155]}
    - {library: nccl, collective: allgather, nodes: 4, ranks: 32, sizes: [32B, 32KiB, 8MiB], factors: [1.087, 1.353, 1.131]}
    - {library: nccl, collective: allgather, nodes: 16, ranks: 64, sizes: [16B, 16KiB, 4MiB], factors: [1.110, 1.117, 1.161]}
    - {library: nccl, collective: alltoall, nodes: 4, ranks: 32, sizes: [32B, 32KiB, 8MiB], factors: [2.188, 2.188, 1.161]}
    - {library: nccl, collective: alltoall, nodes: 16, ranks: 64, sizes: [16B, 16KiB, 4MiB], factors: [2.268, 2.268, 1.161]}
