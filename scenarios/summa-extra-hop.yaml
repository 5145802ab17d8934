# TiledArray pulls each tile from its owner to the phase owner, which broadcasts it along a row or a column of the
# grid. `join` makes the owner the root of the broadcast; `push` does so only if the owner is in the group already.
#
# Nearly every tile takes the extra hop under `pull`, but few of those transfers are surplus: an owner outside the
# group has to send its tile in once, whatever the routing. docs/summa.md discusses the figures.
format: 1
description: What TiledArray's extra hop costs, and whether joining or pushing would pay
platform: cpu-infiniband
platform.compute_rate: 2TFLOP/s
collective: summa
dtype: float64
summa:
  grid: [2x2, 4x4, 8x8]
  density: [1, 0.3]
  tiles: 16x16x16
  tile_size: 512
  owners: blocked
algorithm: [pull, join, push]
