format: 1
description: ABCI's second nodes - 8 A100 on NVSwitch, and 4 HDR InfiniBand ports
base: parts/a100
device_memory: 40GiB

tier: infiniband
bandwidth: 200Gb/s          # ABCI's system overview, as is all below that is not a guess
efficiency: 0.96            # as on the DGX A100
latency: 2us                # a guess
copy_rate: 614GB/s          # the 80 GB part's rates, scaled to the 40 GB part's 1,555 GB/s
reduce_rate: 432GB/s
node:
  devices: 8
  nics: 4
  cpu: intel                # a guess
  bandwidth: 300GB/s        # 12 NVLink 3 links
  pcie:
    switches: 4             # a guess: each with 2 GPUs and a NIC
    sockets: 2
fabric:                     # all guesses
  topology: fat-tree
  nodes_per_leaf: 5
  hop_latency: 0.2us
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
