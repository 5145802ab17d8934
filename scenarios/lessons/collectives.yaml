# Four ranks sum their vectors round a ring: three rounds to add up the blocks, and three to share the sums.
format: 1
description: "Lesson: what a collective is, and how messages compute one"
platform: ideal
ranks: 4
collective: allreduce
algorithm: ring
size: 1MiB
