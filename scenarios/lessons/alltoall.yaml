# Bruck's algorithm sends fewer messages than the other two, and more bytes. That pays only if a message has a cost of
# its own, so each send here keeps the sender busy for 1 us.
format: 1
description: "Lesson: when an alltoall should forward its blocks"
platform: {base: ideal, software: {mpi: {send_overhead: 1us}}}
ranks: 16
collective: alltoall
algorithm: [linear, pairwise, bruck]
size: [1KiB, 16MiB]
