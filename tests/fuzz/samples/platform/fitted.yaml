format: 1
base: dgx-a100
latency: 3.1us  # was 2us
software.nccl.call_overhead: 9.4us
calibration:
  logs: [four-nodes.log, one-node.log]
  libraries: [nccl]
  min_nodes: 1
  max_nodes: 4
  min_size: 8B
  max_size: 4GiB
  undetermined: [fabric.hop_latency]
