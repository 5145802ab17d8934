title: ORFEO, Open MPI
fitted_on: broadcast by algorithm in one node, and between two ranks of two
source: mzampar/High_Performance_Computing_2023, no licence stated
platform: {base: cpu-infiniband, bandwidth: 100Gb/s, node.devices: 24}
folds:
  - fit:
      - ../sites/orfeo-cpu/mpi_broadcast_n1_by_algorithm.csv
      - ../sites/orfeo-cpu/mpi_broadcast_n2_r2_by_algorithm.csv
    predict:
      - ../sites/orfeo-cpu/mpi_broadcast_n2_by_algorithm.csv
figures:
  - {name: "tuning: our choice over the best", measure: choice, target_percent: 8}
