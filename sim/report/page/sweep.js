// The figures of a whole sweep: curves, and who wins where.

/** @type {(job: Job) => number} */
const sizeOf = job => largest(job.rows.map(row => row.size || 0));
/** @type {(place: Job|Table) => string} */
const scaleOf = place => place.nodes === place.ranks ? counted(place.ranks, 'rank') :
  `${counted(place.nodes, 'node')}, ${counted(place.ranks, 'rank')}`;
/** @type {(jobs: Job[]) => string[]} */
const namesIn = jobs => distinct(jobs.flatMap(job => job.rows.filter(row => row.time).map(r => r.name)));

/** What varies along a chart. @typedef {{name: string, of: function(Job): number, text: Function}} Abscissa */
const BY_SIZE = {name: 'size', of: sizeOf, text: sizeText};
const BY_RANKS = {name: 'ranks', of: job => job.ranks, text: ranks => String(Math.round(ranks))};

/** Those that can be placed on the axis, in order. @type {(jobs: Job[], by: Abscissa) => Job[]} */
const along = (jobs, by) =>
  jobs.filter(job => by.of(job) > 0 && job.rows.some(row => row.time)).sort((a, b) => by.of(a) - by.of(b));

/**
 * Who wins where. Between two points, the lead changes where the two curves cross as drawn.
 * @type {(jobs: Job[], by: Abscissa) => WinningInterval[]}
 */
function intervalsOf(jobs, by) {
  const timeOf = (job, name) => (job.rows.find(row => row.name === name) || {}).time;
  const intervals = [];
  jobs.forEach((job, index) => {
    const timed = job.rows.filter(row => row.time);
    const candidates = timed.some(row => !row.selector) ? timed.filter(row => !row.selector) : timed;
    const best = candidates.reduce((a, b) => b.time < a.time * (1 - 1e-9) ? b : a);
    const interval = intervals[intervals.length - 1];
    const x = by.of(job);
    if (!interval) return intervals.push({name: best.name, from_bytes: x, to_bytes: x});
    interval.to_bytes = x;
    const after = Math.log(timeOf(job, interval.name) / best.time);
    if (Math.abs(after) < 1e-9) return;
    const tiedSoFar = jobs.slice(0, index).every(each => timeOf(each, best.name) === timeOf(each, interval.name));
    if (tiedSoFar) return Object.assign(interval, {name: best.name});
    const previous = jobs[index - 1];
    const before = Math.log(timeOf(previous, best.name) / timeOf(previous, interval.name));
    const share = before / (before + after);
    interval.to_bytes = by.of(previous) * (x / by.of(previous)) ** (share >= 0 && share <= 1 ? share : 0.5);
    intervals.push({name: best.name, from_bytes: interval.to_bytes, to_bytes: x});
  });
  return intervals;
}

/** A shape as well as a colour tells a curve. @type {(index: number, x: number, y: number) => string} */
function marker(index, x, y) {
  const outlines = ['m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0', 'm-3-3h6v6h-6z', 'm0-4.5l4.5 8h-9z',
    'm0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z', 'm0 4.5l4.5-8h-9z'];
  return `M${rounded(x)} ${rounded(y)}${outlines[index % outlines.length]}`;
}

/** The ends of a row's range, as times or as bandwidths. @type {(row: Row, field: string) => number[]} */
const rangeOf = (row, field) =>
  row[field] > 0 && row.range ? row.range.map(end => field === 'time' ? end : row.busbw * row.time / end) : [];

/**
 * @param {string} field  'time' or 'busbw'.
 * @param {Job[]} jobs  In order along the axis.
 * @param {Abscissa} by
 * @param {WinningInterval[]} intervals
 * @param {string[]} names  All of the chart's, which fix the colours.
 * @param {string} [host]
 */
function drawCurves(field, jobs, by, intervals, names, host = field) {
  const values = jobs.flatMap(job => job.rows.flatMap(row => [row[field], ...rangeOf(row, field)]))
    .filter(value => value > 0);
  if (values.length === 0) return byId(host).replaceChildren();
  const [title, text] = field === 'time' ? ['Time', timeText] : ['Bus bandwidth', rateText];
  const figure = new Figure(host, `${title} against ${by.name}`);
  const top = figure.take(310) + 18;
  const bottom = top + 266;
  const x = logAxis(jobs.map(by.of), 72, figure.width - 14, 2, 60);
  const y = logAxis(values, bottom, top, 10, 28);
  drawColumns(figure, x, top, bottom, by.text);
  for (const tick of y.ticks) {
    figure.add('line', {x1: 68, x2: figure.width - 14, y1: y.at(tick), y2: y.at(tick), stroke: RULE});
    figure.caption(64, y.at(tick), text(tick), 'end');
  }

  let free = 0;
  for (const {name, from_bytes: size} of by === BY_SIZE ? intervals.slice(1) : []) {
    const at = x.at(size);
    const label = sizeText(Math.round(size));
    figure.add('line', {x1: at, x2: at, y1: top - 2, y2: bottom, stroke: INK, 'stroke-dasharray': '2 3',
      'data-crossover': size}, `${name} wins from about ${label}`);
    if (at - label.length * LETTER / 2 < free) continue;
    figure.text(Math.min(at, figure.width - 26), top - 11, label, {'text-anchor': 'middle'});
    free = at + label.length * LETTER / 2 + 4;
  }

  // The bands come first, so that none covers a curve.
  names.forEach((name, index) => {
    const ends = jobs.flatMap(job => job.rows.filter(row => row.name === name && rangeOf(row, field).length > 0)
      .map(row => rangeOf(row, field).map(end => [x.at(by.of(job)), y.at(end)].map(rounded))));
    if (ends.length === 0) return;
    const colour = PALETTE[index % PALETTE.length];
    figure.add('polygon', {points: [...ends.map(end => end[0]), ...ends.map(end => end[1]).reverse()].join(' '),
      fill: colour, stroke: colour, opacity: names.length > 3 ? '0.07' : '0.15', 'data-range': name},
    `${name}: nine measurements in ten should fall in this band`);
  });

  const entries = [];
  names.forEach((name, index) => {
    const points = jobs.flatMap(job => job.rows.filter(row => row.name === name && row[field] > 0)
      .map(row => ({row, job, at: [x.at(by.of(job)), y.at(row[field])]})));
    if (points.length === 0) return;
    const colour = PALETTE[index % PALETTE.length];
    const selects = points[0].row.selector;
    const look = selects ? {fill: '#fff', stroke: colour} : {fill: colour};
    figure.add('polyline', {points: points.map(point => point.at.map(rounded)).join(' '), fill: 'none', stroke: colour,
      'stroke-width': 2, 'stroke-dasharray': selects ? '6 4' : 'none', 'data-curve': name});
    for (const {row, job, at} of points.length <= 64 ? points : points.filter(point => point.row.detail))
      figure.add('path', {d: marker(index, ...at), ...look, ...choiceOf(row)},
        `${name}, ${by.text(by.of(job))}: ${text(row[field])}` +
        (row.range ? ` (${rangeOf(row, field).sort((a, b) => a - b).map(text).join(' to ')})` : ''));
    entries.push({name, mark: (...at) => figure.add('path', {d: marker(index, ...at), ...look})});
  });
  figure.legend(entries);
}

/** @type {(tables: Table[], names: string[]) => void} */
function drawWinners(tables, names) {
  const figure = new Figure('winners', 'The winner, by size and scale');
  const left = Math.min(figure.width / 3, largest(tables.map(table => scaleOf(table).length)) * LETTER) + 10;
  const ends = tables.flatMap(table => table.ranges.flatMap(range => [range.from_bytes || 1, range.to_bytes]));
  const x = logAxis(ends, left, figure.width - 14, 2, 60);
  const height = tables.length > 16 ? 15 : 26;
  const top = figure.take(tables.length * height + 26);
  const colour = name => PALETTE[names.indexOf(name) % PALETTE.length];
  drawColumns(figure, x, top, top + tables.length * height + 2, sizeText);
  tables.forEach((table, row) => {
    const y = top + row * height;
    const scale = scaleOf(table);
    figure.caption(left - 8, y + height / 2, scale.length * LETTER < left ? scale : scale.split(',')[0], 'end');
    for (const {name, from_bytes: from, to_bytes: to} of table.ranges) {
      const begin = x.at(from || 1);
      const width = Math.max(2, x.at(to) - begin);
      figure.add('rect', {x: begin, y, width, height, fill: colour(name), stroke: '#fff', 'data-winner': name},
        `${name}: ${sizeText(Math.round(from))} to ${sizeText(Math.round(to))}`);
      if (width > 50)
        figure.text(begin + 6, y + height / 2, fitted(name, width - 10),
          {fill: inkOn(names.indexOf(name) % PALETTE.length, 1)});
    }
  });
  figure.legend(distinct(tables.flatMap(table => table.ranges.map(range => range.name)))
    .map(name => ({name, colour: colour(name)})));
}

/** @type {(ranges: WinningInterval[]) => void} */
function listRanges(ranges) {
  tabulate('ranges', ['From', 'To', 'Algorithm', 'Gain over the default'], ranges.map(range => [
    sizeText(range.from_bytes), sizeText(range.to_bytes), range.name,
    range.mean_gain === null || range.mean_gain < 0 ? '' : `${(range.mean_gain * 100).toFixed(1)} %`]));
}
