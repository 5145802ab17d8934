// The data that sim/report/page.cpp embeds. Times are in seconds and sizes in bytes.

/**
 * @typedef {Object} Report
 * @property {string[]} terms
 * @property {string[]} notes
 * @property {Job[]} jobs
 * @property {Table[]} tables  Those of a tuning.
 * @property {Comparison} [comparison]
 * @property {Diagnosis} [diagnosis]
 * @property {{kinds: string[], layouts: StepLayout[]}} [training]  The fastest is first.
 *
 * @typedef {Object} StepLayout  One point of a training scenario.
 * @property {string} name
 * @property {string} title
 * @property {number} time
 * @property {?number} mfu
 * @property {number} memory
 * @property {Object<string, number>} terms_s
 * @property {{stages: number, ticks: number, bars: number[][]}} [pipeline]  Stage, begin, end, kind and microbatch.
 *
 * @typedef {Object} Diagnosis  As in docs/diagnose.md.
 * @property {boolean} healthy
 * @property {string} verdict
 * @property {string[]} findings
 * @property {{title: string, columns: string[], rows: string[][]}[]} tables
 * @property {{name: string, points: {size: number, bus_bytes: number, measured: number, expected: ?number}[]}[]} runs
 *
 * @typedef {Object} Comparison  As in docs/measurements.md.
 * @property {string} platform
 * @property {number} slow_factor
 * @property {string[]} series
 * @property {Compared[]} rows
 * @property {{name: string, rows: number, median_error: number, p90_error: number, bias: number,
 *   slow_rows: number}[]} summaries  The first is of all rows.
 *
 * @typedef {Object} Compared  A row of a log.
 * @property {number} series
 * @property {number} line
 * @property {number} size
 * @property {number[]} [range]  The lower and upper end of the prediction.
 * @property {number} bus_bytes  Over a time, they give the bus bandwidth.
 * @property {number} measured
 * @property {number} predicted
 * @property {boolean} slow
 *
 * @typedef {Object} Job  One question, and the algorithms that answer it.
 * @property {string} chart
 * @property {number} nodes
 * @property {number} ranks
 * @property {Row[]} rows
 * @property {string} [question]
 * @property {?string} [verdict]  Set if several of its rows have details.
 *
 * @typedef {Object} Row
 * @property {string} name
 * @property {?number} size
 * @property {?number} time
 * @property {number[]} [range]  Its lower and upper end.
 * @property {?number} busbw  In GB/s.
 * @property {boolean} [selector]
 * @property {string} [problem]  Why it has no time.
 * @property {{explanation: Explanation, pictures: Pictures, player: Player|string}} [detail]
 *
 * @typedef {{chart: string, nodes: number, ranks: number, ranges: WinningInterval[]}} Table
 *
 * @typedef {Object} WinningInterval  The sizes at which one algorithm wins.
 * @property {string} name
 * @property {number} from_bytes
 * @property {number} to_bytes
 * @property {number} [mean_gain]
 *
 * @typedef {Object} Explanation  As in docs/explain.md.
 * @property {number} path_s
 * @property {Object<string, number>} terms_s
 * @property {{name: string, terms_s: Object<string, number>}[]} phases
 * @property {Object<string, string>} findings
 *
 * @typedef {Object} Pictures
 * @property {number} ranks
 * @property {number} ranks_per_row
 * @property {number} end_s
 * @property {number} ticks  In end_s; bars and the path count in them.
 * @property {number[][]} bars  Row, begin, end, term, and the row that receives.
 * @property {number[][]} path  Row, begin, end and term.
 * @property {number[][]} load  Sent, received and reduced, by row.
 * @property {number[][]} traffic  By sending and receiving row.
 * @property {{name: string, links: number, mean: number, peak: number}[]} tiers
 * @property {string[]} notes
 *
 * @typedef {Object} Player  Places are positions along a rank's memory, or the numbers of tiles.
 * @property {number} ranks
 * @property {boolean} sums
 * @property {boolean} in_place
 * @property {number[][][]} [buffers]  By rank: where its input, output and scratch begin and end.
 * @property {number[]} [grid]  Of a matrix product: rows and columns of ranks.
 * @property {number[]} [tiles]  Of a matrix product: m, n and k.
 * @property {Step[]} steps  The first is the state at the start.
 *
 * @typedef {Object} Step
 * @property {string[]} phases
 * @property {number[][]} messages  Sender, receiver, bytes and phase.
 * @property {number[][]} writes  Rank, begin, end, and a bit for each rank whose data is there.
 */
