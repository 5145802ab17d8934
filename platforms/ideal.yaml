format: 1
description: The textbook machine - one rank a node on a non-blocking switch, and no software costs

# Round figures, not those of any hardware.
bandwidth: 25GB/s
latency: 2us
calibration.scope: textbook
