title: Leonardo, Open MPI
fitted_on: allgather on 32 nodes to predict allreduce on 128, and the reverse; and on both to predict alltoall on 256
source: HLC-Lab/pico, MIT
platform: parts/leonardo-hardware
folds:
  - fit: [leonardo/mpi_all_gather_n32_r32_by_algorithm.csv]
    predict: [leonardo/mpi_all_reduce_n128_r128_by_algorithm.csv]
  - fit: [leonardo/mpi_all_reduce_n128_r128_by_algorithm.csv]
    predict: [leonardo/mpi_all_gather_n32_r32_by_algorithm.csv]
  - fit: [leonardo/mpi_all_gather_n32_r32_by_algorithm.csv, leonardo/mpi_all_reduce_n128_r128_by_algorithm.csv]
    predict: [leonardo/mpi_alltoall_n256_r1024_by_algorithm.csv]
figures:
  - {name: three collectives by algorithm}
  - {name: "tuning: our choice over the best", measure: choice, target_percent: 8}
