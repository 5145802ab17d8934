# The tables of one rank a node.
platform: parts/leonardo-hardware
platform.calibration.scope: stock
logs:
  - ../../../shared/measurements/leonardo/mpi_all_gather_n32_r32_by_algorithm.csv
  - ../../../shared/measurements/leonardo/mpi_all_reduce_n128_r128_by_algorithm.csv
