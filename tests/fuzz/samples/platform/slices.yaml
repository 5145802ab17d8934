bandwidth: 50GB/s
fabric: {topology: torus, shape: 2x1}
dcn: {bandwidth: 25GB/s, latency: 10us, pods: 2}
