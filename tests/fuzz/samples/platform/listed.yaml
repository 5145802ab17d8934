bandwidth: 100Gb/s
graph:
  nodes: [a, {name: b, devices: 3}]
  switches: [top]
  links: [{between: [a, top], latency: 1us}, {between: [b, top], efficiency: 0.9}]
