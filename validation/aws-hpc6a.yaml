title: AWS hpc6a, Open MPI
fitted_on: OSU's latency, and its allreduce on 32 nodes of 96 ranks
source: converged-computing/performance-study, MIT
platform: {base: cpu-ethernet, bandwidth: 100Gb/s, node.devices: 96}
folds:
  - fit:
      - {file: ../sites/aws-hpc6a/osu_latency_n2.txt, nodes: 2, ranks: 2, library: openmpi}
      - {file: ../sites/aws-hpc6a/osu_all_reduce_n32_run3.txt, nodes: 32, ranks: 3072, library: openmpi}
    predict:
      - {file: ../sites/aws-hpc6a/osu_all_reduce_n64_run3.txt, nodes: 64, ranks: 6144, library: openmpi}
