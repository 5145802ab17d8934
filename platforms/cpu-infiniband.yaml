format: 1
description: Two-socket CPU nodes with one HDR InfiniBand port and one rank each
base: parts/cpu-software

tier: infiniband
bandwidth: 200Gb/s    # HDR
efficiency: 0.94      # Microsoft's HBv2 results stream 23.5 GB/s
latency: 1.1us        # their 1.6 us for 8 bytes, less the software's share
copy_rate: 12GB/s     # one core; a guess
reduce_rate: 8GB/s    # one core; a guess
