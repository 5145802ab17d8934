base: dgx-h100
node: {devices: 2, nics: 2, pcie: {switches: 1, sockets: 1}}
fabric: {topology: fat-tree, nodes_per_leaf: 1, oversubscription: "2:1"}
routing: hash
placement: random
faults: [{link: node1.nic1, speed: 0.5}, {rank: 1, speed: 0.8}]
