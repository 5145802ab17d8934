# A chip of a 4x4x4 slice has six links. `ring` and `torus` send on one at a time; `bucket` and `swing` cut the vector
# into six colours, which start along different axes and directions. That takes more messages, so it pays only for
# large vectors.
format: 1
description: Allreduce on one TPU slice, over one link at a time and over all six
platform: tpu-v5p
nodes: 16
collective: allreduce
size: [1MiB, 1GiB]
algorithm: [ring, torus, swing, bucket]
