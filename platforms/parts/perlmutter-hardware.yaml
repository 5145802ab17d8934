format: 1
description: NERSC's GPU nodes - 4 A100 in a full mesh, and 4 Slingshot ports on a dragonfly
base: parts/a100
device_memory: 40GiB

tier: slingshot
bandwidth: 200Gb/s          # NERSC's architecture page, as is all below that names no other source
efficiency: 0.96            # CSCS measures 24.0 GB/s on the same NIC
latency: 2us                # a guess
copy_rate: 614GB/s          # the 80 GB part's rates, scaled to the 40 GB part's 1,555 GB/s
reduce_rate: 432GB/s
node:
  devices: 4
  nics: 4
  cpu: amd
  wiring: mesh
  bandwidth: 100GB/s        # 4 NVLink 3 links a pair
  pcie:
    switches: 0
    sockets: 4              # a guess: one GPU and one NIC in each NUMA domain
    socket_bandwidth: 16GB/s  # NCCL's figure for AMD
fabric:
  topology: dragonfly
  nodes_per_leaf: 4
  nodes_per_group: 64
  oversubscription: 16:30   # a guess: a switch has 16 NICs, and 2 links to each of 15 others
  core_oversubscription: 1  # a guess
  hop_latency: 0.35us       # a guess, from an unofficial figure for the switch
software:
  nccl:
    simple:
      network_rate: 9.3GB/s # NERSC's runs on 2 nodes: 74 GB/s over 8 channels
    eager_limit: 4KiB       # a guess, as on Alps, like the next two
    rendezvous_latency: 4us
    rendezvous_gap: 4us
  nvshmem:
    ordered: false          # Slingshot's puts may overtake each other
