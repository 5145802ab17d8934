# A gradient allreduce over 4 TPU slices of 64 chips. All but the flat ring first sum shards within a slice, so that a
# chip sends only 24 MiB of its 1 GiB over the DCN. The flat ring sends 2 GiB through one chip at each slice boundary.
# `bucket` alone uses all six links of a chip at once.
format: 1
description: Allreduce across TPU slices, flat and level by level
platform: {base: tpu-v5p, dcn: {pods: 4}}
ranks: 256
collective: allreduce
size: 1GiB
algorithm:
  - ring
  - {name: hierarchical, node: ring, fabric: ring, dcn: ring}
  - {name: torus, dcn: ring}
  - bucket
