# Written by `collsim calibrate`.
format: 1
description: NERSC's GPU nodes - 4 A100 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/perlmutter-hardware
latency: 2us
software.nccl.ll.network_rate: unlimited
efficiency: 0.9274  # was 0.96
copy_rate: 735.6GB/s  # was 614GB/s
node.latency: 375.6ns  # was 0.5us
node.efficiency: 0.7473  # was 0.8
software.nvshmem.call_overhead: 292.5ns  # was 0.4us
software.nvshmem.send_overhead: 771.5ns  # was 0.75us
software.nvshmem.fence_overhead: 1.393us  # was 1.1us
software.nvshmem.thread_rate: 166.8MB/s  # was 0.16GB/s
software.nvshmem.warp_rate: 2.827GB/s  # was 2.9GB/s
software.nvshmem.cache_speedup: 2.499  # was 2.4
software.nvshmem.proxy_latency: 2.841us  # was 3us
software.nccl.call_overhead: 9.162us  # was 6.6us
software.nccl.launch_time: 3.437us  # was 4us
software.nccl.launch_time_per_channel: 109ns  # was 0.1us
software.nccl.launch_time_per_peer: 1.485us
software.nccl.send_overhead: 932.4ns  # was 1us
software.nccl.proxy_time_per_peer: 5.26us  # was 3us
software.nccl.message_overhead: 2.263us
software.nccl.rendezvous_latency: 3.572us  # was 4us
software.nccl.rendezvous_gap: 5.657us  # was 4us
software.nccl.ll.network_latency: 1.671us  # was 3us
software.nccl.ll.channel_rate: 3.721GB/s  # was 5GB/s
software.nccl.ll128.node_latency: 2.028us  # was 1.4us
software.nccl.simple.network_latency: 9.475us  # was 12us
software.nccl.simple.slice_overhead: 4.778us  # was 2us
software.nccl.simple.channel_rate: 26.85GB/s  # was 25GB/s
calibration:
  scope: stock
  logs: [nvidia-a100-node/nccl_perf.csv, perlmutter-a100/nccl_all_reduce_n2_v2.22.log, perlmutter-a100/nccl_all_reduce_n2_v2.22_container.log, perlmutter-a100/nccl_alltoall_n4.log, perlmutter-a100/nccl_sendrecv_n1_g2.log, perlmutter-a100/nccl_sendrecv_n2_g1.log, perlmutter-a100/nccl_sendrecv_n2_g1_80gb.log, perlmutter-a100/nvshmem_bcast_4pe_bug.txt, perlmutter-a100/nvshmem_bcast_4pe_fix.txt, perlmutter-a100/nvshmem_put_latency_inter.txt, perlmutter-a100/nvshmem_put_latency_inter_80gb.txt, perlmutter-a100/nvshmem_put_latency_intra.txt]
  libraries: [nccl, nvshmem]
  min_nodes: 1
  max_nodes: 4
  min_size: 4B
  max_size: 4GiB
  undetermined: [reduce_rate, node.pcie.efficiency, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.nccl.ll128.network_latency, software.nccl.ll128.channel_rate, software.nccl.nvls.node_latency, software.nccl.nvls.slice_overhead, software.nccl.nvls.efficiency, software.nccl.symmetric.node_latency, software.nccl.symmetric.channel_rate]
