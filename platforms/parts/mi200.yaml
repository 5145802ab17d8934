# A node of MI200 dies, for `platform import`, which adds its wiring. All but the generation is a guess, as for MI300X.
format: 1
base: mi300x

node.gpu: cdna2
node.efficiency: 0.75       # RCCL plans with 36 GB/s a link
