# NVSHMEM broadcasts by an LL tree up to a threshold, and by a flat put above it. Release 2.11 had 16348 for 16384,
# which sends exactly 16 KiB the flat way: only that row of a power-of-two sweep moves.
format: 1
description: The step at 16 KiB that NVSHMEM's mistyped threshold causes
platform: perlmutter
nodes: [1, 2]
collective: broadcast
dtype: int32
size: {from: 4KiB, to: 64KiB, factor: 2}
benchmark: nvshmem-perftest
algorithm: {name: nvshmem, threshold: [16348, 16384]}
