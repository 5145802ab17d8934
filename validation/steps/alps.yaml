title: Megatron-DeepSpeed on Alps
name: with layer times, each model from the other
table: alps-megatron-deepspeed.csv
layer_times: alps-layer-times.csv
platform: alps
target_percent: 5
folds:
  - {fit: {model: OPT-350}, predict: {model: GPT-Neo-2.7}}
  - {fit: {model: GPT-Neo-2.7}, predict: {model: OPT-350}}
