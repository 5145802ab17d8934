title: LUMI, Cray MPICH
fitted_on: reduce by algorithm on 4 nodes to predict allreduce on 8, and the reverse
source: HLC-Lab/pico, MIT
platform: {base: archer2, bandwidth: 200Gb/s, node.nics: 4}
folds:
  - fit:
      - ../sites/lumi-mpi/mpi_reduce_n4_by_algorithm.csv
    predict:
      - ../sites/lumi-mpi/mpi_allreduce_n8_by_algorithm.csv
  - fit:
      - ../sites/lumi-mpi/mpi_allreduce_n8_by_algorithm.csv
    predict:
      - ../sites/lumi-mpi/mpi_reduce_n4_by_algorithm.csv
figures:
  - {name: "tuning: our choice over the best", measure: choice, target_percent: 8}
