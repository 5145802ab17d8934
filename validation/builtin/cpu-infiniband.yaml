# MareNostrum 5's allreduce and broadcast: one rank a node on 200 Gb/s, with host buffers. Those times hold the skew of
# the barrier before each call, so small sizes and the call's own cost are kept from the fit, as are the machine's links.
platform: parts/cpu-infiniband-hardware
platform.calibration.scope: stock
platform.software.mpi.call_overhead: 0.1us
platform.latency: 1.1us
platform.efficiency: 0.94
platform.fabric.hop_latency: 0.2us
platform.fabric.oversubscription: 1
platform.fabric.core_oversubscription: 1
only.size.from: 16KiB
logs:
  - ../../../shared/measurements/marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv
  - ../../../shared/measurements/marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv
