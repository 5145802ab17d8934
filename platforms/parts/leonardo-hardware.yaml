format: 1
description: CINECA's Booster nodes - 4 A100 in a full mesh, and 4 HDR100 InfiniBand ports on a dragonfly+
base: parts/a100
device_memory: 64GiB

tier: infiniband
bandwidth: 100Gb/s          # CINECA's user guide, as is all below that is not a guess
efficiency: 0.97            # a guess
latency: 2us                # a guess
copy_rate: 650GB/s          # a guess: an A100's rates, scaled to HBM2e at 1,640 GB/s
reduce_rate: 455GB/s        # a guess, likewise
node:
  devices: 4
  nics: 4
  cpu: intel
  wiring: mesh
  bandwidth: 100GB/s        # 4 NVLink 3 links a pair
  pcie:
    switches: 4             # each with a GPU and a port
fabric:
  topology: fat-tree        # a cell is one; the links between cells stand as its cores
  nodes_per_leaf: 10
  nodes_per_group: 180
  oversubscription: 40:36   # 40 ports of 100 Gb/s down, and 18 of 200 up
  hop_latency: 0.2us        # a guess
software:
  mpi:                      # with buffers in host memory; all guesses, as on cpu-infiniband
    call_overhead: 0.5us
    send_overhead: 0.25us
    receive_overhead: 0.25us
    eager_limit: 16KiB
    eager_rate: 8GB/s
    latency: 1.1us
    node_latency: 0.2us
    node_rate: 12GB/s
    copy_rate: 12GB/s
    reduce_rate: 8GB/s
    rails: 2                # UCX's default
    exchange_window: 8MiB   # as fitted on MareNostrum 5, which has the same library
