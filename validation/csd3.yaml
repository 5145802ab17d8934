title: CSD3, Intel MPI
fitted_on: allgather on 1 and 2 nodes to predict alltoall, and the reverse, at every third size
source: hpc-uk/archer-benchmarks, GPL-3.0
platform: {base: cpu-infiniband, bandwidth: 100Gb/s, node.devices: 32}
folds:
  - fit:
      - {file: ../sites/csd3-cpu/imb_allgather_n1.txt, nodes: 1, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/csd3-cpu/imb_allgather_n2.txt, nodes: 2, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
    predict:
      - {file: ../sites/csd3-cpu/imb_alltoall_n1.txt, nodes: 1, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/csd3-cpu/imb_alltoall_n2.txt, nodes: 2, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
  - fit:
      - {file: ../sites/csd3-cpu/imb_alltoall_n1.txt, nodes: 1, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/csd3-cpu/imb_alltoall_n2.txt, nodes: 2, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
    predict:
      - {file: ../sites/csd3-cpu/imb_allgather_n1.txt, nodes: 1, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/csd3-cpu/imb_allgather_n2.txt, nodes: 2, library: mpich, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
