title: nanotron on H100
name: 4 to 32 nodes, from 1 and 2
table: h100-nanotron.csv
platform: aws-p5
target_percent: 9
folds:
  - {fit: {reliable: 1, nodes: {to: 2}}, predict: {reliable: 1, nodes: {from: 4}}}
