platform: dgx-h100
ranks: 8
training: {model: mixtral-8x7b, layers: 2, sequence_length: 64, microbatches: 2, tensor_parallel: 2, pipeline_parallel: 2,
  expert_parallel: 2, routing_skew: 1, zero_stage: 3}
