title: Megatron Core on H100
name: Llama 3 70B from 8B, and 8B from 70B
table: h100-megatron-core.csv
platform: dgx-h100
target_percent: 10
folds:
  - {fit: {model: llama3-8b}, predict: {model: llama3-70b}}
  - {fit: {model: llama3-70b}, predict: {model: llama3-8b}}
