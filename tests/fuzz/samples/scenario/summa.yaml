algorithm: pull
summa: {grid: 2x2, tiles: 4x4x4, tile_size: 8, owners: cyclic, a: {density: 0.5}}
