# Written by `collsim calibrate`.
format: 1
description: ARCHER2's CPU nodes - 128 cores, and 2 Slingshot ports on a dragonfly
base: parts/archer2-hardware
latency: 2.144us  # was 2us
efficiency: 0.8533  # was 0.95
copy_rate: 535.6MB/s  # was 6GB/s
reduce_rate: 2.555GB/s  # was 4GB/s
node.latency: 267ns  # was 0.4us
node.bus_bandwidth: 79.03GB/s  # was 142GB/s
software.mpi.call_overhead: 64.12ns  # was 0.1us
software.mpi.send_overhead: 243.6ns  # was 0.25us
software.mpi.receive_overhead: 243.6ns  # was 0.25us
software.mpi.eager_limit: 4KiB  # was 16KiB
software.mpi.eager_rate: 6.788GB/s
software.mpi.rendezvous_overhead: 351.2ns
calibration:
  logs: [archer2-cpu/imb_allreduce_n1.txt, archer2-cpu/imb_allreduce_n2.txt, archer2-cpu/imb_pingpong_internode.txt, archer2-cpu/imb_pingpong_intranode.txt, archer2-cpu/imb_pingpong_intrasocket.txt]
  libraries: [mpich]
  min_nodes: 1
  max_nodes: 2
  min_size: 1B
  max_size: 4MiB
  undetermined: [fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.mpi.fetch_latency, software.mpi.touch_rate]
