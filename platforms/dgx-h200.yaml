# The H200 is an H100 with more and faster memory, so all else is dgx-h100's, with its fit.
format: 1
description: 8 H200 on NVSwitch, an NDR InfiniBand port for each, and a rail-optimised fat tree
base: dgx-h100

copy_rate: 2005GB/s         # Azure's AI benchmarking guide: 4,010 GB/s, reads and writes together
reduce_rate: 1380GB/s       # the same: 4,150 GB/s for two reads and a write
device_memory: 141GiB
