title: Azure NDv2, Open MPI
fitted_on: nothing; only one run is at hand
source: converged-computing/performance-study, MIT
platform: {base: cpu-infiniband, bandwidth: 100Gb/s, node.devices: 40}
folds:
  - predict:
      - {file: ../sites/azure-ndv2/osu_all_reduce_n4_run3.txt, nodes: 4, ranks: 32, library: openmpi}
