title: One node of B200
fitted_on: nothing from this site
source: mghpcc/aicr-benchmarks, no licence stated
platform: dgx-b200
folds:
  - predict:
      - {file: aicr-b200/nccl_multi_n1_sweep.log, only: {ranks: [4, 8]}}
figures:
  - {name: nine collectives on 4 and 8 GPUs}
