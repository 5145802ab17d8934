# Two layers of a backward pass on 32 GPUs. The tensor-parallel allreduces of the activations hold up the next layer;
# the data-parallel allreduces of the gradients run behind it.
#
# Up to 8 wide, a tensor group lies within a node, and its traffic keeps to NVLink. At 16 it spans two nodes, so that
# every layer waits for the network, which the gradients are using too.
format: 1
description: Tensor-parallel and data-parallel traffic on one fabric, as the tensor groups outgrow a node
platform: dgx-h100
dtype: bfloat16
algorithm: ring
cases:  # `size` is a GPU's share of a layer's gradients
  - {mesh: {data: 8, tensor: 4}, size: 96MiB}
  - {mesh: {data: 4, tensor: 8}, size: 48MiB}
  - {mesh: {data: 2, tensor: 16}, size: 24MiB}
steps:
  - {name: layer-2, compute: 2ms}
  - {name: activations-2, collective: allreduce, group: tensor, size: 64MiB}
  - {name: gradients-2, collective: allreduce, group: data}
  - {name: layer-1, compute: 2ms, after: activations-2}
  - {name: activations-1, collective: allreduce, group: tensor, size: 64MiB}
  - {name: gradients-1, collective: allreduce, group: data}
  - {name: update, compute: 0.5ms, after: [gradients-2, gradients-1]}
