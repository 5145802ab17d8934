# A ring on a fat tree of 4 leaves with 8 nodes each.
#
# With ranks in order, one message a step leaves each leaf, so oversubscription costs nothing. Placed at random, most
# messages leave their leaf, and a 4:1 tree takes over three times as long. Hashing adds collisions: two flows that
# draw the same uplink halve each other, even on a tree that could carry them all.
format: 1
description: What oversubscription, placement and hash collisions do to a ring
platform:
  base: cpu-infiniband
  reduce_rate: unlimited
  copy_rate: unlimited
  fabric: {nodes_per_leaf: 8, oversubscription: [1, 4]}
  placement: [block, random]
  routing: [spread, hash]
nodes: 32
collective: allreduce
algorithm: ring
size: 256MiB
