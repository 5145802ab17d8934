format: 1
description: ARCHER2's CPU nodes - 128 cores, and 2 Slingshot ports on a dragonfly
base: parts/cpu-software

tier: slingshot
bandwidth: 100Gb/s          # a guess: first-generation Slingshot
efficiency: 0.95            # a guess
latency: 2us                # a guess
copy_rate: 6GB/s            # one core; a guess
reduce_rate: 4GB/s          # likewise
node:
  devices: 128              # the benchmarks' ranks a node
  default_ranks: 128
  nics: 2                   # a guess: one for each socket
  cpu: amd
  tier: shared-memory
  bandwidth: 40GB/s         # one core, within the cache; a guess
  latency: 0.4us            # a guess
  bus_bandwidth: 142GB/s    # as on cpu-infiniband's EPYC 7742
fabric:                     # all guesses
  topology: dragonfly
  nodes_per_leaf: 8
  nodes_per_group: 128
  hop_latency: 0.35us
