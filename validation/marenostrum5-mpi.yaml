title: MareNostrum 5, Open MPI
site: MareNostrum 5
fitted_on: two of the tables for allgather, allreduce and broadcast on 32 nodes, to predict the third, each in turn
source: HLC-Lab/pico, MIT
platform: parts/cpu-infiniband-hardware
folds:
  - fit:
      - marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv
      - marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv
    predict:
      - marenostrum5-mpi/mpi_all_gather_n32_r32_by_algorithm.csv
  - fit:
      - marenostrum5-mpi/mpi_all_gather_n32_r32_by_algorithm.csv
      - marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv
    predict:
      - marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv
  - fit:
      - marenostrum5-mpi/mpi_all_gather_n32_r32_by_algorithm.csv
      - marenostrum5-mpi/mpi_all_reduce_n32_r32_by_algorithm.csv
    predict:
      - marenostrum5-mpi/mpi_broadcast_n32_r32_by_algorithm.csv
figures:
  - {name: "allgather, all algorithms", only: {collective: allgather}, target_percent: 25}
  - {name: "allgather, ring", only: {collective: allgather, algorithm: ring}, target_percent: 25}
  - {name: "allgather, recursive doubling", only: {collective: allgather, algorithm: recursive-doubling}, target_percent: 25}
  - {name: "allgather, the library's choice", only: {collective: allgather, algorithm: default}, target_percent: 25}
  - {name: allreduce and broadcast, only: {collective: [allreduce, broadcast]}}
  - {name: "tuning: our choice over the best", measure: choice, target_percent: 8}
