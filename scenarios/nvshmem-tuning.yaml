# For `collsim tune`: where NVSHMEM should leave its LL trees, as the root sees it (which is what perftest reports)
# and until the last PE has the data.
format: 1
description: NVSHMEM's broadcasts on Perlmutter, to be tuned for the root's time and for delivery
platform: perlmutter
nodes: [1, 2, 16]
timing: [root, max]
library: nvshmem
collective: broadcast
dtype: int32
size: {from: 8B, to: 2MiB, factor: 64}
algorithm: [nvshmem-tree, nvshmem-hierarchical, nvshmem-flat, nvshmem-barrier]
