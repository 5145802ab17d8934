# Written by `collsim calibrate`.
format: 1
description: NERSC's GPU nodes - 4 A100 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/perlmutter-hardware
latency: 2us
efficiency: 0.9436  # was 0.96
node.latency: 418.8ns  # was 0.5us
node.pcie.efficiency: 0.8596  # was 0.86
software.nvshmem.call_overhead: 251.5ns  # was 0.4us
software.nvshmem.send_overhead: 792ns  # was 0.75us
software.nvshmem.fence_overhead: 1.162us  # was 1.1us
software.nvshmem.thread_rate: 158.1MB/s  # was 0.16GB/s
software.nvshmem.warp_rate: 3.124GB/s  # was 2.9GB/s
software.nvshmem.block_rate: 32.47GB/s  # was 32GB/s
software.nvshmem.pack_efficiency: 0.5861  # was 0.72
software.nvshmem.cache_speedup: 2.658  # was 2.4
software.nvshmem.proxy_overhead: 1.004us  # was 1us
software.nvshmem.proxy_latency: 3.084us  # was 3us
calibration:
  logs: [perlmutter-a100/nvshmem_bcast_4pe_bug.txt, perlmutter-a100/nvshmem_bcast_4pe_fix.txt, perlmutter-a100/nvshmem_put_latency_inter.txt, perlmutter-a100/nvshmem_put_latency_inter_80gb.txt, perlmutter-a100/nvshmem_put_latency_intra.txt]
  libraries: [nvshmem]
  nodes: [1, 2]
  sizes: [4B, 64MiB]
  undetermined: [copy_rate, reduce_rate, node.efficiency, node.pcie.socket_bandwidth, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription]
