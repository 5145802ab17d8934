# Two runs on 2 nodes, and another site's node of the same kind, which tells its costs from the network's.
# Their large sizes ran as an NVLS tree, which NVLink limits, and so say nothing of the network's rates. Those are kept
# from the fit: it would bend them to the middle sizes, and make a ring up to ten times too slow. So is LL128's
# rate, a guess: AWS's tuner keeps to that protocol for rings of over a gigabyte, so it must be near Simple's.
platform: parts/aws-p5-hardware
platform.calibration.scope: stock
platform.efficiency: 0.92
platform.software.nccl.simple.network_rate: unlimited
platform.software.nccl.ll.network_rate: unlimited
platform.software.nccl.ll128.channel_rate: 25GB/s
logs:
  - file:
      - ../../../shared/measurements/aws-p5-h100/nccl_all_reduce_n2_readme.log
      - ../../../shared/measurements/aws-p5-h100/nccl_all_reduce_n2_v2.22.log
    nodes: 2
    ranks: 16
  - file: ../../../shared/measurements/nvidia-h100-node/nccl_perf.csv
    nodes: 1
    only: {dtype: float16}
