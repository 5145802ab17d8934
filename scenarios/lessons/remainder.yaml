# 15 elements in 8 blocks: `last` makes them 1, 1, 1, 1, 1, 1, 1 and 8, and `spread` seven of 2 and one of 1.
# The link is slow, so that so short a vector takes time to send.
format: 1
description: "Lesson: where Rabenseifner's remainder goes"
platform: {base: ideal, bandwidth: 1MB/s}
ranks: 8
collective: allreduce
count: 15
algorithm: {name: rabenseifner, split: [last, spread]}
