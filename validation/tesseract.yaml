title: Tesseract, Intel MPI
fitted_on: IMB's ping-pong, and its allgather on 1 and 2 nodes of 24 ranks, up to 64 KiB a rank
source: hpc-uk/archer-benchmarks, GPL-3.0
platform: {base: parts/cpu-infiniband-hardware, bandwidth: 100Gb/s, node: {devices: 24}}
folds:
  - fit:
      - {file: ../sites/tesseract-cpu/imb_pingpong_n1.txt, nodes: 1, library: intelmpi}
      - {file: ../sites/tesseract-cpu/imb_allgather_n1.txt, nodes: 1, library: intelmpi, only: {size: {to: 64KiB}}}
      - {file: ../sites/tesseract-cpu/imb_allgather_n2.txt, nodes: 2, library: intelmpi, only: {size: {to: 64KiB}}}
    predict:
      - {file: ../sites/tesseract-cpu/imb_allgather_n4.txt, nodes: 4, library: intelmpi}
      - {file: ../sites/tesseract-cpu/imb_allgather_n8.txt, nodes: 8, library: intelmpi}
figures:
  - {name: allgather on 4 and 8 nodes}
  - {name: "the same up to 2 KiB a rank, where it goes in stages", only: {size: {to: 2KiB}}}
