# The runs of up to 2 nodes, and an alltoall on 4. The NVSHMEM logs are of 2.11, whose threshold was mistyped.
platform: parts/perlmutter-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.software.nccl.ll.network_rate: unlimited  # no log has LL at a size that would show it
logs:
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_put_latency_intra.txt, nodes: 1}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_put_latency_inter.txt, nodes: 2}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_put_latency_inter_80gb.txt, nodes: 2}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_bcast_4pe_bug.txt, nodes: 1, ranks: 4, algorithm.threshold: 16348}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_bcast_4pe_fix.txt, nodes: 1, ranks: 4, algorithm.force: 3}
  - file:
      - ../../../shared/measurements/perlmutter-a100/nccl_all_reduce_n2_v2.22.log
      - ../../../shared/measurements/perlmutter-a100/nccl_all_reduce_n2_v2.22_container.log
      - ../../../shared/measurements/perlmutter-a100/nccl_sendrecv_n1_g2.log
      - ../../../shared/measurements/perlmutter-a100/nccl_sendrecv_n2_g1.log
      - ../../../shared/measurements/perlmutter-a100/nccl_sendrecv_n2_g1_80gb.log
      - ../../../shared/measurements/perlmutter-a100/nccl_alltoall_n4.log
    platform.software.nccl.version: 2.22
  # Another site's A100s, on their switch, tell a node's costs from the network's.
  - file: ../../../shared/measurements/nvidia-a100-node/nccl_perf.csv
    platform.node: {wiring: switch, bandwidth: 300GB/s}
    nodes: 1
    only: {dtype: float16, ranks: 4}
