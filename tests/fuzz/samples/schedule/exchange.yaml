format: 1
collective: allreduce
ranks: 2
count: 4
scratch: 4
order: listed
rounds:
  - phase: exchange
    operations:
      - {id: 1, from: 0, to: 1, source: input 0:4, target: scratch 0:4, pieces: [[0, 0, 2], [2, 2, 2]], lane: 1}
      - {id: 2, do: reduce, from: 1, source: scratch 0:4, addend: input 0:4, target: output 0:4, after: [1]}
      - {id: 3, do: compute, from: 0, duration: 1us, after: [1 released]}
      - {from: 1, to: 0, source: output 0:4, transport: put, rail: 0, after: [2], receive_after: [3 started]}
