# The root's link limits a linear broadcast. A tree lets other ranks forward, and a scatter cuts up the vector first.
format: 1
description: "Lesson: how a tree speeds up a broadcast"
platform: ideal
ranks: 16
collective: broadcast
algorithm: [linear, binomial, scatter-ring]
size: [1KiB, 64KiB, 4MiB]
