# Eight microbatches through four stages. With v chunks a stage, the bubble shrinks about v times, for v times as many
# sends. Draw it with --report, or give one value of virtual_stages and use --trace.
format: 1
description: The bubble of a 1F1B pipeline, and how interleaving shrinks it
platform: dgx-h100
nodes: 2
training:
  model: llama3-8b
  sequence_length: 4096
  global_batch_sequences: 16
  tensor_parallel: 2
  pipeline_parallel: 4
  virtual_stages: [1, 2, 4]
