# An allreduce in one round of messages: each rank sends its input to both others, which add it.
format: 1
collective: allreduce
ranks: 3
count: 1
rounds:
  - phase: copy
    operations:
      - {do: copy, from: 0, source: input 0:1, target: output 0:1}
      - {do: copy, from: 1, source: input 0:1, target: output 0:1}
      - {do: copy, from: 2, source: input 0:1, target: output 0:1}
  - phase: exchange
    operations:
      - {do: reduce, from: 0, to: 1, source: input 0:1, target: output 0:1}
      - {do: reduce, from: 1, to: 2, source: input 0:1, target: output 0:1}
      - {do: reduce, from: 2, to: 0, source: input 0:1, target: output 0:1}
      - {do: reduce, from: 0, to: 2, source: input 0:1, target: output 0:1}
      - {do: reduce, from: 1, to: 0, source: input 0:1, target: output 0:1}
      - {do: reduce, from: 2, to: 1, source: input 0:1, target: output 0:1}
