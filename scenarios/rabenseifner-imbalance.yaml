# Rabenseifner's reduce cuts the vector into a power of two of blocks. `last` gives the whole remainder to the last
# block; `spread` and `halving` keep the blocks within one element of each other.
#
# On 1,024 ranks, `last` makes one rank reduce 6 % more than the mean, and costs 9 % in time. On 13 and 1,600, the
# ranks beyond a power of two first fold their whole vectors into a neighbour's. That swamps the totals by rank, and
# the split shows in the block column, and by phase with --detail.
format: 1
description: Where Rabenseifner's block split matters, and where the fold hides it
platform: cpu-infiniband
collective: reduce
dtype: float64
cases:
  - {ranks: 13, count: 13}
  - {ranks: 1024, count: 100000}
  - {ranks: 1600, count: 100000}
algorithm: {name: rabenseifner, split: [last, spread, halving]}
