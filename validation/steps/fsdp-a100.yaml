title: FSDP on A100
name: models from 7B, from the smaller ones
table: fsdp-mpt.csv
platform: dgx-a100
folds:
  - {fit: {gpu: A100-80GB, hidden: {to: 2560}}, predict: {gpu: A100-80GB, hidden: {from: 4096}}}
