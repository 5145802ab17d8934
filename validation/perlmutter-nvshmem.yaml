title: Perlmutter, NVSHMEM
fitted_on: put latency within a node and between two, and two broadcast logs of 4 PEs
source: osayamenja/DataCruncher, no licence stated
platform: parts/perlmutter-hardware
# These runs are of NVSHMEM 2.11, whose threshold was mistyped.
folds:
  - fit:
      - {file: perlmutter-a100/nvshmem_put_latency_intra.txt, nodes: 1, ranks: 2}
      - {file: perlmutter-a100/nvshmem_put_latency_inter.txt, nodes: 2, ranks: 2}
      - {file: perlmutter-a100/nvshmem_bcast_4pe_bug.txt, nodes: 1, ranks: 4, algorithm.threshold: 16348}
      - {file: perlmutter-a100/nvshmem_bcast_4pe_fix.txt, nodes: 1, ranks: 4, algorithm.force: 3}
    predict:
      - {file: perlmutter-a100/nvshmem_bcast_n4.txt, nodes: 4, ranks: 16, algorithm.threshold: 16348}
      - {file: perlmutter-a100/nvshmem_alltoall_n4.txt, nodes: 4, ranks: 16}
figures:
  - {name: broadcast on 16 PEs from 16 KiB up, only: {collective: broadcast, size: {from: 16KiB}}, target_percent: 20}
  - {name: the same at all sizes, only: {collective: broadcast}}
  - {name: alltoall on 16 PEs, only: {collective: alltoall}}
  - name: the crossover on 4 PEs (fitted rows)
    measure: crossover
    files: [bcast_4pe]
    only: {dtype: int32, algorithm: {scope: block}}
    target_percent: 0
