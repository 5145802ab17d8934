title: Tesseract, Intel MPI
fitted_on: IMB's ping-pong, and its allgather and alltoall on 1 and 2 nodes of 24 ranks, at every third size
source: hpc-uk/archer-benchmarks, GPL-3.0
platform: {base: cpu-infiniband, bandwidth: 100Gb/s, node.devices: 24}
folds:
  - fit:
      - {file: ../sites/tesseract-cpu/imb_pingpong_n1.txt, nodes: 1, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_allgather_n1.txt, nodes: 1, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_allgather_n2.txt, nodes: 2, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_alltoall_n1.txt, nodes: 1, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_alltoall_n2.txt, nodes: 2, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
    predict:
      - {file: ../sites/tesseract-cpu/imb_allgather_n4.txt, nodes: 4, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_allgather_n8.txt, nodes: 8, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_allgather_n16.txt, nodes: 16, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_allgather_n32.txt, nodes: 32, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_alltoall_n4.txt, nodes: 4, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_alltoall_n8.txt, nodes: 8, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_alltoall_n16.txt, nodes: 16, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_alltoall_n32.txt, nodes: 32, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_sendrecv_n1.txt, nodes: 1, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_sendrecv_n2.txt, nodes: 2, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_sendrecv_n4.txt, nodes: 4, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_sendrecv_n8.txt, nodes: 8, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_sendrecv_n16.txt, nodes: 16, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
      - {file: ../sites/tesseract-cpu/imb_sendrecv_n32.txt, nodes: 32, library: intelmpi, only.size: [4, 32, 256, 2KiB, 16KiB, 128KiB, 1MiB]}
