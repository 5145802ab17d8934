platform: {base: cpu-infiniband, latency: [1us, 2us]}
cases: [{ranks: 3}, {nodes: 2, ranks_per_node: 2}]
collective: reduce-scatter
algorithm: [ring, {name: pairwise}]
size: {from: 1KiB, to: 4KiB, factor: 4}
buffers: {send_offset: 0, recv_offset: {per_rank: 85}}
arrival: {jitter: 1us, late_rank: 1, by: 1ms}
