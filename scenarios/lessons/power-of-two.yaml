# Halving and doubling need a power of two. The ranks beyond it fold their vectors in first, and get the result last.
format: 1
description: "Lesson: what one rank more than a power of two costs"
platform: ideal
ranks: [4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32]
collective: allreduce
algorithm: [rabenseifner, ring]
size: 16MiB
