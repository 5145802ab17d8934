title: Alps, NVSHMEM
site: Alps
fitted_on: alltoall on 8 PEs at thread and warp scope, up to 128 KiB
source: eth-cscs/cscs-docs, CC0-1.0
platform: parts/alps-hardware
folds:
  - fit:
      - {file: alps-gh200/nvshmem_alltoall_latency_n2.txt, only: {algorithm: {scope: [thread, warp]}}}
    predict:
      - {file: alps-gh200/nvshmem_alltoall_latency_n2.txt, only: {algorithm: {scope: block}}}
figures:
  - {name: alltoall at block scope}
  - {name: the same beyond the fitted sizes, only: {size: {from: 256KiB}}}
