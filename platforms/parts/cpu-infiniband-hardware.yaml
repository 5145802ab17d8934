format: 1
description: 128-core CPU nodes with one HDR InfiniBand port on a fat tree; one rank a node by default
base: parts/cpu-software

tier: infiniband
bandwidth: 200Gb/s    # HDR
efficiency: 0.94      # Microsoft's HBv2 results stream 23.5 GB/s
latency: 1.1us        # their 1.6 us for 8 bytes, less the software's share
copy_rate: 12GB/s     # one core; a guess
reduce_rate: 8GB/s    # one core; a guess
node:
  devices: 128        # two EPYC 7742
  default_ranks: 1
  cpu: amd
  tier: shared-memory
  bandwidth: 12GB/s   # one core; a guess
  latency: 0.2us      # a guess
  bus_bandwidth: 142GB/s  # Azure's health checks ask 285 GB/s of STREAM; a message is read and written
fabric:               # a non-blocking tree of 40-port switches
  topology: fat-tree
  nodes_per_leaf: 20
  nodes_per_group: 400
  hop_latency: 0.2us  # a guess: a switch and 10 m of cable
