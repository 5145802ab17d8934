# A product small enough to watch. summa-extra-hop has realistic sizes.
format: 1
description: "Lesson: the hop that a tile takes before its broadcast"
platform: cpu-infiniband
platform.compute_rate: 2TFLOP/s
collective: summa
dtype: float64
summa: {grid: 2x2, tiles: 4x4x4, tile_size: 512, owners: [blocked, cyclic]}
algorithm: pull
