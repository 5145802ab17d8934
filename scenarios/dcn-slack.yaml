# A backward pass on four TPU slices of eight chips. As each layer ends, every chip sums its 16 MiB shard of that
# layer's gradient with the chips in the same place of the other slices, while the next layer is computed.
#
# That leaves each transfer 5 ms of slack, in which a chip must send 24 MiB: 40.3 Gb/s. Four chips share a host's
# port, which makes 161 Gb/s. The ring's latencies use up 0.6 ms of the slack, so the stall vanishes at 183 Gb/s.
format: 1
description: How fast the DCN must be to hide gradient allreduces behind a backward pass
platform:
  base: tpu-v5p
  dcn: {pods: 4, bandwidth: [50Gb/s, 100Gb/s, 150Gb/s, 200Gb/s, 250Gb/s]}
nodes: 8
dtype: bfloat16
algorithm: ring
size: 16MiB
steps:
  - {name: layer-3, compute: 5ms}
  - {name: sum-3, collective: allreduce, group: across-slices}
  - {name: layer-2, compute: 5ms, after: layer-3}
  - {name: sum-2, collective: allreduce, group: across-slices, after: [layer-2, sum-3]}
  - {name: layer-1, compute: 5ms, after: [layer-2, sum-3]}
  - {name: update, compute: 1ms, after: [layer-1, sum-2]}
