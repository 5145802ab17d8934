format: 1
description: ABCI's first nodes - 4 V100 in a full mesh, and an EDR InfiniBand port on each of 2 CPUs
base: parts/v100
device_memory: 16GiB

tier: infiniband
bandwidth: 100Gb/s          # ABCI's system overview, as is all below that names no other source
efficiency: 0.97            # as on the DGX-1
latency: 2us                # a guess
node:
  devices: 4
  nics: 2
  cpu: intel
  wiring: mesh
  bandwidth: 50GB/s         # 2 NVLink 2 links a pair
  pcie:
    switches: 2             # each with 2 GPUs
    nics_on_cpu: true
    sockets: 2
    socket_bandwidth: 10GB/s  # NCCL's figure for Skylake
fabric:
  topology: fat-tree
  nodes_per_leaf: 34        # a rack, taken as one non-blocking switch
  oversubscription: 3       # a guess
  hop_latency: 0.2us        # a guess
software:
  mpi:                      # with buffers in host memory; all guesses, as on cpu-infiniband
    call_overhead: 0.5us
    send_overhead: 0.25us
    receive_overhead: 0.25us
    eager_limit: 16KiB
    latency: 1.1us
    node_latency: 0.2us
    node_rate: 12GB/s
    copy_rate: 12GB/s
    reduce_rate: 8GB/s
    rails: 2                # UCX's default
  nccl:
    version: 2.8            # as in the published runs
