# The GB300 has the GB200's NVLink, and logs of both are in gb200-nvl72's fit. The fabric is a guess, as there.
format: 1
description: Trays of 4 GB300 GPUs, 18 to an NVLink domain, and 800 Gb/s for each GPU
base: gb200-nvl72

bandwidth: 800Gb/s          # a GPU's two 400 Gb/s ports, taken as one NIC (Oracle's GPU quickstarts)
node.pcie.bandwidth: 128GB/s  # a guess: gen 6, 16 lanes
device_memory: 288GB
