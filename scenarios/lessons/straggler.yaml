# Every rank's result needs rank 3's data, so nobody can finish before it has come.
format: 1
description: "Lesson: one late rank holds up all"
platform: ideal
ranks: 8
collective: allreduce
algorithm: [ring, recursive-doubling]
size: 1MiB
arrival: {late_rank: 3, by: 100us}
