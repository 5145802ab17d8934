# The B300 has the B200's NVLink. All that is not here is a guess: dgx-b200's, with its fit.
format: 1
description: 8 B300 on NVSwitch, 800 Gb/s for each, and a rail-optimised fat tree
base: dgx-b200

bandwidth: 800Gb/s          # a GPU's two 400 Gb/s ports, taken as one NIC (Oracle's GPU quickstarts)
node.pcie.bandwidth: 128GB/s  # a guess: gen 6, 16 lanes
device_memory: 288GB
