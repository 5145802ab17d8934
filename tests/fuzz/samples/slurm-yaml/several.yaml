---
- topology: everything
  flat: true
- topology: network
  cluster_default: true
  tree:
    switches:
      - switch: root
        children: leaf[1-2]
      - switch: leaf1
        nodes: gpu[01-03]
      - switch: leaf2
        nodes: gpu04,gpu06
- topology: racks
  block:
    block_sizes: [2]
    blocks:
      - {block: rack1, nodes: "gpu[01-03]"}
      - {block: rack2, nodes: "gpu[04,06]"}
- topology: loop
  ring:
    rings:
      - {ring: ring0, nodes: "gpu[01-04]"}
