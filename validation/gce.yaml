title: Google Cloud, Open MPI
fitted_on: OSU's latency, and its allreduce on 8 nodes
source: converged-computing/performance-study, MIT
platform: {base: cpu-ethernet, node.devices: 8}
folds:
  - fit:
      - {file: ../sites/gce-v100/osu_latency_n2.txt, nodes: 2, ranks: 2, library: openmpi}
      - {file: ../sites/gce-v100/osu_all_reduce_n8_run3.txt, nodes: 8, ranks: 64, library: openmpi}
    predict:
      - {file: ../sites/gce-v100/osu_all_reduce_n4_run3.txt, nodes: 4, ranks: 32, library: openmpi}
      - {file: ../sites/gce-v100/osu_all_reduce_n16_run3.txt, nodes: 16, ranks: 128, library: openmpi}
      - {file: ../sites/gce-v100/osu_all_reduce_n32_run3.txt, nodes: 32, ranks: 256, library: openmpi}
