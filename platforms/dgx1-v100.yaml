format: 1
description: 8 V100 in a hybrid cube mesh, and 4 EDR InfiniBand ports
base: parts/v100

tier: infiniband
bandwidth: 100Gb/s          # EDR
efficiency: 0.97            # 48 GB/s over 4 ports (nccl-tests issue 29)
latency: 2us                # a guess
node:                       # the topology matrix in the UCX-Py documentation
  devices: 8
  nics: 4
  cpu: intel
  wiring: mesh
  bandwidth: 25GB/s         # one NVLink 2 link
  mesh:
    - 0 1 1 2 2 0 0 0
    - 1 0 2 1 0 2 0 0
    - 1 2 0 2 0 0 1 0
    - 2 1 2 0 0 0 0 1
    - 2 0 0 0 0 1 1 2
    - 0 2 0 0 1 0 2 1
    - 0 0 1 0 1 2 0 2
    - 0 0 0 1 2 1 2 0
  pcie:
    switches: 4             # each with 2 GPUs and a NIC
    sockets: 2
    socket_bandwidth: 6GB/s   # NCCL's figure for Broadwell
fabric:                     # a guess: a non-blocking tree of 36-port switches
  topology: fat-tree
  rails: true
  nodes_per_leaf: 18
  hop_latency: 0.2us
