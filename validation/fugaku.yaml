title: Fugaku, Fujitsu MPI
fitted_on: eight collectives by algorithm on 8 nodes
source: HLC-Lab/pico, MIT
platform: {base: cpu-infiniband, bandwidth: 54.4Gb/s}
folds:
  - fit:
      - ../sites/fugaku-mpi/mpi_allgather_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_allreduce_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_alltoall_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_broadcast_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_gather_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_reduce_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_reduce-scatter_n8_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_scatter_n8_by_algorithm.csv
    predict:
      - ../sites/fugaku-mpi/mpi_allgather_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_allreduce_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_alltoall_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_broadcast_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_gather_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_reduce_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_reduce-scatter_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_scatter_n64_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_allgather_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_allreduce_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_alltoall_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_broadcast_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_gather_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_reduce_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_reduce-scatter_n512_by_algorithm.csv
      - ../sites/fugaku-mpi/mpi_scatter_n512_by_algorithm.csv
figures:
  - {name: "tuning: our choice over the best", measure: choice, target_percent: 8}
