format: 1
description: CSCS's nodes of 4 GH200 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/h100
device_memory: 94GiB

tier: slingshot
bandwidth: 200Gb/s          # CSCS's documentation, as is all below that is not a guess
efficiency: 0.96            # a stream reaches 24.0 GB/s
latency: 2us                # a guess
copy_rate: 1730GB/s         # a guess: an H100's rates, scaled to 4,000 GB/s
reduce_rate: 1180GB/s       # a guess, likewise
node:
  devices: 4
  nics: 4
  cpu: arm
  wiring: mesh
  bandwidth: 150GB/s        # 6 NVLink 4 links a pair
  pcie:                     # stands also for a GPU's faster link to its Grace; neither limits a NIC
    switches: 0
    sockets: 4
    socket_bandwidth: 75GB/s
fabric:
  topology: dragonfly
  nodes_per_leaf: 4         # a guess: 16 NICs a switch, as on Perlmutter
  nodes_per_group: 112      # a guess: one cabinet
  oversubscription: 16:27   # a guess: one link to each of the 27 other switches
  core_oversubscription: 1  # a guess
  hop_latency: 0.35us       # a guess, from an unofficial figure for the switch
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
  nvshmem:
    ordered: false          # Slingshot's puts may overtake each other
  nccl:                     # as in the published runs
    version: 2.23
    cross_nic: false
    eager_limit: 4KiB       # where LL's time jumps on two nodes
    rendezvous_latency: 4us # a guess: a round trip
    rendezvous_gap: 4us     # a guess: the same
    far_nic_gap: 4us        # a guess
