title: FSDP on H100
name: models from 7B, from the smaller ones
table: fsdp-mpt.csv
platform: dgx-h100
target_percent: 8
folds:
  - {fit: {gpu: H100, hidden: {to: 2560}}, predict: {gpu: H100, hidden: {from: 4096}}}
