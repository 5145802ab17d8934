title: MareNostrum 5, NCCL
site: MareNostrum 5
fitted_on: allreduce on 4 nodes to predict 16, and on 16 to predict 4; the base has dgx-h100's costs
source: HLC-Lab/pico, MIT
platform: parts/marenostrum5-hardware
folds:
  - fit:
      - marenostrum5-acc/nccl_all_reduce_n4_r16_by_algorithm.csv
    predict:
      - marenostrum5-acc/nccl_all_reduce_n16_r64_by_algorithm.csv
  - fit:
      - marenostrum5-acc/nccl_all_reduce_n16_r64_by_algorithm.csv
    predict:
      - marenostrum5-acc/nccl_all_reduce_n4_r16_by_algorithm.csv
figures:
  - {name: allreduce by algorithm}
  - {name: "tuning: our choice over the best", measure: choice, target_percent: 2}
