# Written by `collsim calibrate`.
format: 1
description: ARCHER2's CPU nodes - 128 cores, and 2 Slingshot ports on a dragonfly
base: parts/archer2-hardware
latency: 2.075us  # was 2us
node.latency: 404.5ns  # was 0.4us
software.mpi.call_overhead: 365.5ns  # was 0.1us
software.mpi.send_overhead: 213.8ns  # was 0.25us
software.mpi.receive_overhead: 200ns  # was 0.25us
software.mpi.eager_rate: 7.127GB/s
software.mpi.memory_bandwidth: 55.15GB/s
software.mpi.cache_size: 16MiB  # was 32MiB
calibration:
  scope: stock
  logs: [archer2-cpu/imb_allreduce_n1.txt, archer2-cpu/imb_allreduce_n2.txt, archer2-cpu/imb_pingpong_internode.txt, archer2-cpu/imb_pingpong_intranode.txt, archer2-cpu/imb_pingpong_intrasocket.txt]
  libraries: [mpich]
  min_nodes: 1
  max_nodes: 2
  min_size: 1B
  max_size: 4MiB
  undetermined: [copy_rate, reduce_rate, fabric.hop_latency, fabric.oversubscription, fabric.core_oversubscription, software.mpi.fetch_latency, software.mpi.piece_overhead, software.mpi.touch_rate, software.mpi.network_rate]
