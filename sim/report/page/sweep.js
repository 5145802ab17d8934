// The figures of a whole sweep: curves, and who wins where.

/** @type {(job: Job) => number} */
const sizeOf = job => largest(job.rows.map(row => row.size || 0));
/** @type {(place: Job|Table) => string} */
const scaleOf = place => place.nodes === place.ranks ? counted(place.ranks, 'rank') :
  `${counted(place.nodes, 'node')}, ${counted(place.ranks, 'rank')}`;
/** @type {(jobs: Job[]) => string[]} */
const namesIn = jobs => distinct(jobs.flatMap(job => job.rows.filter(row => row.time).map(row => row.name)));
/** @type {(row: Row) => string} */
const labelOf = row => row.label || row.name;
/** A selector has the colour of what it chose, if the page has that. @type {(row: Row) => string} */
const shownAs = row => styles.has(row.chose) ? row.chose : row.name;

/** What varies along a chart. @typedef {{name: string, of: function(Job): number, text: Function}} Abscissa */
const BY_SIZE = {name: 'size', of: sizeOf, text: sizeText};
const BY_RANKS = {name: 'ranks', of: job => job.ranks, text: ranks => String(Math.round(ranks))};

/** Those that can be placed on the axis, in order. @type {(jobs: Job[], by: Abscissa) => Job[]} */
const along = (jobs, by) =>
  jobs.filter(job => by.of(job) > 0 && job.rows.some(row => row.time)).sort((a, b) => by.of(a) - by.of(b));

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
 * @typedef {Object} Chart
 * @property {string} subject
 * @property {Job[]} jobs  In order along the axis.
 * @property {Abscissa} by
 * @property {Job} [chosen]
 * @property {WinningRange[]} [ranges]
 */

/**
 * Where the winner changes: a line at a threshold, and a shade where one may lie.
 * @type {(figure: Figure, ranges: WinningRange[], x: Axis, top: number, bottom: number) => void}
 */
function drawChanges(figure, ranges, x, top, bottom) {
  const within = size => Math.min(x.to, Math.max(x.from, x.at(size)));
  let free = 0;
  for (const {from, band, start} of ranges.slice(1)) {
    if (band) figure.add('rect', {'x': within(band[0]), 'y': top, 'width': within(band[1]) - within(band[0]),
      'height': bottom - top, 'fill': GREY, 'opacity': '0.16', 'data-band': band});
    if (!start) continue;
    const at = within(from);
    const half = widthOf(start) / 2;
    figure.add('line', {'x1': at, 'x2': at, 'y1': top - 2, 'y2': bottom, 'stroke': INK, 'stroke-dasharray': '2 3',
      'data-threshold': from});
    const middle = Math.min(at, figure.width - half);
    if (middle - half < free) continue;
    figure.text(middle, top - 11, start, {'text-anchor': 'middle'});
    free = middle + half + 4;
  }
}

/**
 * Lets a tap anywhere above a job choose it, and marks the chosen one.
 * @type {(figure: Figure, chart: Chart, x: Axis, top: number, bottom: number) => void}
 */
function drawJobColumns(figure, {jobs, by, chosen}, x, top, bottom) {
  if (!chosen) return;
  const places = jobs.map(job => x.at(by.of(job)));
  jobs.forEach((job, index) => {
    const [left, right] =
      [-1, 1].map(side => (places[index] + (places[index + side] || places[index] + 20 * side)) / 2);
    figure.add('rect', {x: left, y: top, width: right - left, height: bottom - top, ...INVISIBLE, ...choiceOf(job)});
    if (job === chosen)
      figure.add('path',
        {class: 'cursor', d: `M${rounded(places[index])} ${bottom}V${top}m-4-7h8l-4 7z`, stroke: MUTED, fill: MUTED});
  });
}

/** `field` is 'time' or 'busbw'. @type {(host: string, field: string, chart: Chart) => void} */
function drawCurves(host, field, chart) {
  const {subject, jobs, by, ranges = []} = chart;
  const values = jobs.flatMap(job => job.rows.flatMap(row => [row[field], ...rangeOf(row, field)]))
    .filter(value => value > 0);
  if (values.length === 0) return clear(host);
  const [title, text] = field === 'time' ? ['Time', timeText] : ['Bus bandwidth', rateText];
  const figure = new Figure(host, `${title} against ${by.name}`, subject);
  const top = figure.take(310) + 18;
  const bottom = top + 266;
  const y = logAxis(values, bottom, top, 10, 28);
  const left = Math.max(48, largest(y.ticks.map(tick => widthOf(text(tick))))) + 12;
  const x = logAxis(jobs.map(by.of), left, figure.width - 14, 2, 64);
  drawColumns(figure, x, top, bottom, by.text);
  for (const tick of y.ticks) {
    figure.add('line', {x1: left - 4, x2: figure.width - 14, y1: y.at(tick), y2: y.at(tick), stroke: RULE});
    figure.caption(left - 8, y.at(tick), text(tick), 'end');
  }
  drawChanges(figure, ranges, x, top, bottom);

  const curves = namesIn(jobs).map(name => ({name, points: jobs.flatMap(job => job.rows
    .filter(row => row.name === name && row[field] > 0)
    .map(row => ({row, job, at: [x.at(by.of(job)), y.at(row[field])]}))),
  })).filter(curve => curve.points.length > 0);
  // The ranges come first, so that none covers a curve.
  for (const {name, points} of curves) {
    const ends = points.filter(({row}) => row.range)
      .map(({row, at}) => rangeOf(row, field).map(end => [at[0], y.at(end)].map(rounded)));
    if (ends.length > 0)
      figure.add('polygon', {'points': [...ends.map(end => end[0]), ...ends.map(end => end[1]).reverse()].join(' '),
        'fill': colourOf(name), 'stroke': colourOf(name), 'opacity': curves.length > 3 ? '0.08' : '0.16'});
  }
  drawJobColumns(figure, chart, x, top, bottom);

  // A selector's point lies on that of the algorithm that it chose, so it is a ring round it.
  const mark = (row, name, at, more, tip) => {
    const d = row.chose ? `M${at.map(rounded)}m-6.5 0a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0` :
      marker(styles.get(name) || 0, ...at);
    const look = row.dashed ? {'fill': PAPER, 'stroke': colourOf(name), 'stroke-width': 1.5} : {fill: colourOf(name)};
    figure.add('path', {d, ...look, ...more}, tip);
  };
  curves.sort((a, b) => Boolean(b.points[0].row.chose) - Boolean(a.points[0].row.chose));
  for (const {name, points} of curves) {
    figure.add('polyline', {'points': points.map(point => point.at.map(rounded)).join(' '), 'fill': 'none',
      'stroke': colourOf(name), 'stroke-width': 2, 'stroke-dasharray': points[0].row.dashed ? '6 4' : 'none',
      'pointer-events': 'none', 'data-curve': name});
    for (const {row, job, at} of points)
      mark(row, shownAs(row), at, {...choiceOf(row), ...points.length > 64 ? {opacity: 0} : {}},
        `${labelOf(row)}, ${by.text(by.of(job))}: ` +
        (row.cells && row.cells[field] ? cellsText(row.cells) : text(row[field])));
  }
  const shade = (name, isShown, fill) => isShown ? [{name, mark: (...at) =>
    figure.add('path', {d: box(at[0] - 6, at[1] - 6, 12, 12), fill, opacity: '0.25'})}] : [];
  const ranged = curves.find(({points}) => points.some(({row}) => row.range));
  figure.legend([...curves.map(({name, points}) => ({name, mark: (...at) => mark(points[0].row, name, at)})),
    ...shade('range of nine measurements in ten', ranged, ranged && colourOf(ranged.name)),
    ...shade('where the winner changes', ranges.slice(1).some(range => range.band), GREY)]);
}

/** @type {(range: WinningRange) => string} */
function rangeText({from, to, start, label, band}) {
  const sizes = distinct([start || sizeText(from), sizeText(to)]).join(' to ');
  const change = band ? `; the change lies between ${sizeText(band[0])} and ${sizeText(band[1])}` : '';
  return `${label}: ${sizes}${change}`;
}

/**
 * A strip for each scale. Sizes that no range covers were not simulated.
 * @type {(subject: string, strips: {label: string, ranges: WinningRange[], target?: Object,
 *   isChosen: boolean}[]) => void}
 */
function drawWinners(subject, strips) {
  const figure = new Figure('winners', 'The winner, by size', subject);
  const left = figure.labelColumn(strips.map(strip => strip.label));
  const all = strips.flatMap(strip => strip.ranges);
  const [first, last] = [smallest(all.map(range => range.from || 1)), largest(all.map(range => range.to))];
  const x = logAxis([first, last], Math.max(24, left + 6), figure.width - 14, 2, 64);
  const at = size => x.at(Math.min(last, Math.max(first, size)));
  const height = strips.length > 16 ? 15 : 26;
  const keys = new Map();
  for (const {label: scale, ranges, target, isChosen} of strips) {
    const y = figure.labelledRow(scale, left, height + 6, isChosen && strips.length > 1);
    for (const range of ranges) {
      // A winner at a single size must still be seen.
      const pad = range.start ? 0 : 5;
      const [begin, width] = [at(range.from) - pad, Math.max(2, at(range.to) - at(range.from) + 2 * pad)];
      const fill = colourOf(range.name);
      figure.add('rect', {'x': begin, y, width, height, fill, 'stroke': PAPER, 'data-winner': range.label,
        ...choiceOf(range.job || target)}, `${scale}: ${rangeText(range)}`);
      const isLabelled = width > widthOf(range.label) + 12;
      if (isLabelled) figure.text(begin + 6, y + height / 2, range.label, {fill: inkOn(fill)});
      keys.set(fill === GREY ? 'no gain worth a rule' : range.label, fill);
    }
    for (const {band} of ranges.slice(1).filter(range => range.band)) {
      const [begin, end] = band.map(size => rounded(at(size)));
      figure.add('path', {d: `M${begin} ${y + height}v4H${end}v-4`, fill: 'none', stroke: INK});
    }
  }
  const axis = figure.take(26);
  drawColumns(figure, x, axis - 2, axis + 2, sizeText);
  const bracket = (...[cx, cy]) => figure.add('path', {d: `M${cx - 6} ${cy - 2}v4h12v-4`, fill: 'none', stroke: INK});
  figure.legend([...[...keys].map(([name, colour]) => ({name, colour})),
    ...all.some(range => range.band) ? [{name: 'where the winner changes', mark: bracket}] : []]);
}
