# Mixtral with one expert on each GPU of a node. The more the routing favours some experts, the longer all wait for the
# fullest, both in its products and in the alltoalls. No measured step has validated these times.
format: 1
description: What uneven routing costs a mixture of experts
platform: dgx-h100
nodes: 4
training:
  model: mixtral-8x7b
  sequence_length: 4096
  global_batch_sequences: 256
  pipeline_parallel: 4
  expert_parallel: 8
  routing_skew: [0, 0.25, 0.5, 1]
  zero_stage: 1
  full_recomputation: true
