# Llama 3 70B on 512 H100s. Wider tensor groups wait longer for their collectives, and longer pipelines have a larger
# bubble; but too little of either does not fit a GPU's memory.
format: 1
description: Which layout trains Llama 3 70B fastest on 512 GPUs
platform: dgx-h100
nodes: 64
training:
  model: llama3-70b
  sequence_length: 8192
  global_batch_sequences: 512
  tensor_parallel: [4, 8]
  pipeline_parallel: [2, 4, 8]
  zero_stage: 1
