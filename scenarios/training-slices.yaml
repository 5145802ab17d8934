# Llama 3 8B on two TPU slices. Each slice shards the model, and the slices add up their gradients over the DCN during
# the last backward pass. What that pass cannot hide is the stall.
format: 1
description: A training step across two slices, as the DCN gets faster
platform:
  base: tpu-v5p
  dcn: {pods: 2, bandwidth: [12.5Gb/s, 25Gb/s, 50Gb/s, 100Gb/s, 200Gb/s]}
ranks: 32
training:
  model: llama3-8b
  sequence_length: 8192
  global_batch_sequences: 32
  zero_stage: 3
  shard_ranks: 16
