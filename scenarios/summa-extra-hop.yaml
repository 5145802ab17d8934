# TiledArray pulls each tile from its owner to the phase owner, which broadcasts it along a row or a column of the
# grid. `join` makes the owner the root of the broadcast, and `rotated-join` also lets the others take turns to forward.
# `push` makes the owner the root only if it is in the group already.
#
# Nearly every tile takes the extra hop under `pull`, but few of those transfers are surplus: an owner outside the
# group has to send its tile in once, whatever the routing. The sparse rows are one draw each: docs/summa.md
# repeats them over 30 seeds.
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
algorithm: [pull, join, rotated-join, push]
