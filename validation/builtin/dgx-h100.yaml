# Four sites. MGHPCC's middle sizes have spikes, so only its floor and its plateau count.
platform: parts/dgx-h100-hardware
platform.calibration.scope: stock
platform.latency: 2us
platform.copy_rate: 1450GB/s
logs:
  - file: ../../../shared/measurements/nvidia-h100-node/nccl_perf.csv
    nodes: 1
    only: {dtype: float16}
  - file: ../../../shared/measurements/h100-nvswitch-box/nccl_all_reduce_g4.log
    platform.software.nccl.gpus_per_thread: 4
  - file:
      - ../../../shared/measurements/h100-nvswitch-box/nccl_all_reduce_g4_algo_sweep.txt
      - ../../../shared/measurements/h100-nvswitch-box/nccl_all_reduce_g4_proto_sweep.txt
    nodes: 1
    ranks: 4
    collective: allreduce
  - file:
      - ../../../shared/measurements/h100-10node/nccl_multi_n1_g8_a.log
      - ../../../shared/measurements/h100-10node/nccl_multi_n2_g8.log
    only: {collective: [allreduce, alltoall]}
  - file: ../../../shared/measurements/mghpcc-dgx-h100/nccl_all_reduce_n2_g1.log
    platform.software.nccl: {version: 2.18, gpus_per_thread: 1}
    only: {size: [8B, 16B, 32B, 64B, 128B, 256B, 512B, 1KiB, 2KiB, 4KiB, 1GiB, 2GiB, 4GiB, 8GiB, 16GiB]}
  - file: ../../../shared/measurements/mghpcc-dgx-h100/nccl_all_reduce_n2_g2.log
    platform.software.nccl: {version: 2.18, gpus_per_thread: 2}
    only: {size: [8B, 16B, 32B, 64B, 128B, 256B, 512B, 1KiB, 2KiB, 4KiB, 1GiB, 2GiB, 4GiB, 8GiB, 16GiB]}
  - file: ../../../shared/measurements/mghpcc-dgx-h100/nccl_all_reduce_n2_g8.log
    platform.software.nccl: {version: 2.18, gpus_per_thread: 8}
    only: {size: [8B, 16B, 32B, 64B, 128B, 256B, 512B, 1KiB, 2KiB, 4KiB, 1GiB, 2GiB, 4GiB, 8GiB, 16GiB]}
