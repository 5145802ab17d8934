# In place, each rank's output is its own block of its input, so it starts at another offset on every rank.
format: 1
description: "Lesson: where an in-place reduce-scatter puts its output"
platform: ideal
ranks: 4
collective: reduce-scatter
algorithm: ring
count: 1024
buffers: {send_offset: 0, recv_offset: {per_rank: 1024}}
