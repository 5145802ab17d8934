# One slice by default. For several, give each one's `fabric.shape`, or their number as `dcn.pods`.
format: 1
description: Hosts of 4 TPU v5p chips; ICI joins the chips of a slice in a 3D torus, and a DCN joins slices
base: parts/nccl            # a guess: no figures are published for the TPU runtime

tier: ici
bandwidth: 100GB/s          # one of a chip's 6 links (Google Cloud's documentation)
efficiency: 0.9             # the JAX scaling book reckons with 90 GB/s
latency: 1us                # a hop (the scaling book)
copy_rate: 1380GB/s         # Google Cloud: 2,765 GB/s, here for a read and a write
reduce_rate: 920GB/s        # the same, for two reads and a write
compute_rate: 459TFLOP/s    # Google Cloud: the BF16 peak
device_memory: 95GiB
software.training: {call_slowdown: 1, layer_floor: 0s}  # a guess: a step is compiled as a whole
node:
  devices: 4
  wiring: fabric
  pcie:
    bandwidth: 15GB/s       # the scaling book
    switches: 0
fabric:
  topology: torus
  wrap_multiple: 4          # only slices of whole 4x4x4 cubes close into a torus (the scaling book)
dcn:
  bandwidth: 200Gb/s        # a host's; Google Cloud gives 50 Gb/s a chip
  latency: 30us             # a guess
