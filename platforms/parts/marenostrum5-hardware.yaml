format: 1
description: BSC's accelerated nodes - 4 H100 in a full mesh, and 4 NDR200 InfiniBand ports
base: dgx-h100              # for what NCCL costs on this GPU and on InfiniBand
device_memory: 64GiB

tier: infiniband
bandwidth: 200Gb/s          # BSC's overview, as is all below that names no other source
efficiency: 0.97            # as on the DGX H100
latency: 2us                # a guess
copy_rate: 690GB/s          # a guess: an H100's rates, scaled to HBM2e at 1,600 GB/s
reduce_rate: 470GB/s        # a guess, likewise
node:
  devices: 4
  nics: 4
  cpu: intel
  wiring: mesh
  multicast: false
  bandwidth: 150GB/s        # 6 NVLink 4 links a pair (Jordi Torres, Supercomputing for AI)
  pcie:
    switches: 4             # a guess: each with a GPU and a NIC
    sockets: 2
    socket_bandwidth: 22GB/s  # NCCL's figure for Sapphire Rapids
fabric:
  topology: fat-tree
  rails: false
  nodes_per_leaf: 16        # a guess: 64 ports of 200 Gb/s fill half an NDR switch
  nodes_per_group: 160      # an island
  core_oversubscription: 2  # a guess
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
