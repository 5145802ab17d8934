// The data that sim/report/page_data.cpp embeds. Times are in seconds and sizes in bytes.

/**
 * @typedef {Object} Report  It has one of `jobs`, `tuning`, `comparison`, `diagnosis` and `training`.
 * @property {string[]} warnings
 * @property {string[]} notes
 * @property {string[]} output  The lines that the terminal shows.
 * @property {string[]} [terms]  Of a critical path.
 * @property {Job[]} [jobs]
 * @property {Tuning} [tuning]
 * @property {Comparison} [comparison]
 * @property {Diagnosis} [diagnosis]
 * @property {{kinds: string[], layouts: StepLayout[]}} [training]  The fastest is first.
 *
 * @typedef {Object<string, string>} Keys  The values of the swept keys.
 * @typedef {Object<string, string>} Cells  Figures as the terminal's table writes them, by the title of their column.
 * @typedef {{title: string, columns: {title: string, is_number: boolean}[], rows: string[][]}} TextTable
 *
 * @typedef {Object} StepLayout  One point of a training scenario.
 * @property {string} name
 * @property {string} title
 * @property {Keys} keys
 * @property {Cells} cells
 * @property {number} time
 * @property {boolean} fastest
 * @property {Object<string, number>} terms_s
 * @property {{stages: number, ticks: number, bars: number[][]}} [pipeline]  Stage, begin, end, kind and microbatch.
 *
 * @typedef {Object} Diagnosis  As in docs/diagnose.md.
 * @property {boolean} healthy
 * @property {string} verdict
 * @property {string[]} findings
 * @property {TextTable[]} tables
 * @property {{name: string, points: {size: number, bus_bytes: number, measured: number, expected: ?number}[]}[]} runs
 *
 * @typedef {Object} Comparison  As in docs/measurements.md.
 * @property {string} platform
 * @property {number} slow_factor
 * @property {string} verdict
 * @property {string[]} findings
 * @property {Series[]} series
 * @property {Compared[]} rows
 * @property {TextTable[]} tables
 *
 * @typedef {{name: string, subject: string, has_steps: boolean}} Series
 *
 * @typedef {Object} Compared  A row of a log.
 * @property {number} series
 * @property {number} size
 * @property {number[]} [range]  The lower and upper end of the prediction.
 * @property {number} bus_bytes  Over a time, they give the bus bandwidth.
 * @property {number} measured
 * @property {?number} predicted
 * @property {boolean} slow
 * @property {string[]} cells  Its row of the terminal's table.
 *
 * @typedef {Object} Job  One question, and the algorithms that answer it. A tuning's has only `table` and `rows`.
 * @property {string} chart
 * @property {?number} nodes
 * @property {?number} ranks
 * @property {Row[]} rows
 * @property {string} question
 * @property {?string} [verdict]  Set if it has several times, and all have details.
 * @property {number} [table]
 *
 * @typedef {Object} Row
 * @property {string} name
 * @property {Keys} [keys]
 * @property {Cells} [cells]
 * @property {?number} size
 * @property {?number} time
 * @property {number[]} [range]  Its lower and upper end.
 * @property {?number} busbw  In GB/s.
 * @property {boolean} [fastest]  Of its job.
 * @property {boolean} [dashed]  Set for a selector, a library's default and a prediction.
 * @property {string} [chose]  The algorithm that a selector chose.
 * @property {string} [label]  A selector's name with that choice.
 * @property {string} [problem]  Why it has no time, or no detail.
 * @property {{explanation: Explanation, pictures: Pictures, player: Player|string}} [detail]
 *
 * @typedef {{jobs: Job[], tables: Table[]}} Tuning
 *
 * @typedef {Object} Table  Of a tuning.
 * @property {number} number
 * @property {string} chart
 * @property {number} nodes
 * @property {number} ranks
 * @property {Keys} keys
 * @property {WinningRange[]} ranges
 * @property {TextTable} table
 * @property {string[]} notes
 *
 * @typedef {Object} WinningRange  The sizes at which one algorithm wins.
 * @property {number} from
 * @property {number} to
 * @property {string} label
 * @property {?string} name  The algorithm whose colour it has; null where the library's choice is kept.
 * @property {string} [start]  The threshold at which it begins, if one was searched for.
 * @property {number[]} [band]  The two sizes between which it may begin.
 * @property {Job} [job]  Of a run: its first.
 *
 * @typedef {Object} Explanation  As in docs/explain.md.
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
