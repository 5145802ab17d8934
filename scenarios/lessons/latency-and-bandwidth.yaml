# Recursive doubling takes few steps and sends the whole vector in each; the ring takes many, and sends little.
format: 1
description: "Lesson: few steps win on small vectors, few bytes on large ones"
platform: ideal
ranks: 16
collective: allreduce
algorithm: [recursive-doubling, ring]
size: {from: 1KiB, to: 32MiB, factor: 2}
