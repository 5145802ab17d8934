# The runs of up to 2 nodes. These logs are of NVSHMEM 2.11, whose threshold was mistyped.
platform: parts/perlmutter-hardware
platform.latency: 2us
logs:
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_put_latency_intra.txt, nodes: 1}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_put_latency_inter.txt, nodes: 2}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_put_latency_inter_80gb.txt, nodes: 2}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_bcast_4pe_bug.txt, nodes: 1, ranks: 4, algorithm.threshold: 16348}
  - {file: ../../../shared/measurements/perlmutter-a100/nvshmem_bcast_4pe_fix.txt, nodes: 1, ranks: 4, algorithm.force: 3}
