# Written by `collsim calibrate`.
format: 1
description: NERSC's GPU nodes - 4 A100 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/perlmutter-hardware
latency: 2us
efficiency: 0.944  # was 0.96
node.latency: 378.7ns  # was 0.5us
node.efficiency: 0.7266  # was 0.8
node.pcie.efficiency: 0.8338  # was 0.86
software.nvshmem.call_overhead: 305.5ns  # was 0.4us
software.nvshmem.send_overhead: 777.4ns  # was 0.75us
software.nvshmem.fence_overhead: 1.181us  # was 1.1us
software.nvshmem.warp_rate: 3.094GB/s  # was 2.9GB/s
software.nvshmem.pack_efficiency: 0.6202  # was 0.72
software.nvshmem.cache_speedup: 2.555  # was 2.4
software.nccl.call_overhead: 8.753us  # was 6.6us
software.nccl.launch_time: 5.359us  # was 4us
software.nccl.launch_time_per_channel: 221.8ns  # was 0.1us
software.nccl.send_overhead: 954.3ns  # was 1us
software.nccl.message_overhead: 2.206us
software.nccl.eager_limit: 8KiB  # was 4KiB
software.nccl.rendezvous_latency: 3.092us  # was 4us
software.nccl.rendezvous_gap: 5.684us  # was 4us
software.nccl.ll.node_latency: 95.33ns  # was 0.1us
software.nccl.ll.network_latency: 1.841us  # was 3us
software.nccl.ll.channel_rate: 3.663GB/s  # was 5GB/s
software.nccl.ll128.node_latency: 2.202us  # was 1.4us
software.nccl.simple.node_latency: 1.019us  # was 0.9us
software.nccl.simple.network_latency: 9.5us  # was 12us
software.nccl.simple.slice_overhead: 4.905us  # was 2us
software.nccl.simple.channel_rate: 28.32GB/s  # was 25GB/s
calibration:
  logs: [nvidia-a100-node/nccl_perf.csv, perlmutter-a100/nccl_all_reduce_n2_v2.22.log, perlmutter-a100/nccl_all_reduce_n2_v2.22_container.log, perlmutter-a100/nccl_alltoall_n4.log, perlmutter-a100/nccl_sendrecv_n1_g2.log, perlmutter-a100/nccl_sendrecv_n2_g1.log, perlmutter-a100/nccl_sendrecv_n2_g1_80gb.log, perlmutter-a100/nvshmem_bcast_4pe_bug.txt, perlmutter-a100/nvshmem_bcast_4pe_fix.txt, perlmutter-a100/nvshmem_put_latency_inter.txt, perlmutter-a100/nvshmem_put_latency_inter_80gb.txt, perlmutter-a100/nvshmem_put_latency_intra.txt]
  libraries: [nccl, nvshmem]
  min_nodes: 1
  max_nodes: 4
  min_size: 4B
  max_size: 4GiB
  undetermined: [reduce_rate, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency]
