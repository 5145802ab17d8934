title: nanotron on H100
name: the 8B model, from the 1B
table: h100-nanotron.csv
platform: aws-p5
target_percent: 9
folds:
  - {fit: {reliable: 1, model: llama-1b}, predict: {reliable: 1, model: llama-8b}}
