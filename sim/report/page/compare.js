// The figures of a comparison with measurements.

/** @type {(row: Compared) => number} */
const slownessOf = row => row.measured / row.predicted;

/** @type {(rows: Compared[]) => void} */
function drawSeries(rows) {
  const names = ['measured', 'predicted'];
  const jobs = along(rows.map(row => ({rows: names.map(name => ({
    name, size: row.size, time: row[name], busbw: row[name] > 0 ? row.bus_bytes / row[name] / 1e9 : 0,
    selector: name === 'predicted', range: name === 'predicted' ? row.range : undefined}))})), BY_SIZE);
  for (const field of ['time', 'busbw']) drawCurves(field, jobs, BY_SIZE, [], names, `compared-${field}`);
}

/** @type {(comparison: Comparison, chosen: number) => void} */
function drawDeviations({rows: all, series, slow_factor: slowFactor}, chosen) {
  const rows = all.filter(row => row.size > 0 && row.predicted > 0);
  if (rows.length === 0) return;
  const figure = new Figure('deviations', 'Measured time over predicted');
  const top = figure.take(290) + 6;
  const bottom = top + 258;
  const right = figure.width - 14;
  const x = logAxis(rows.map(row => row.size), 52, right, 2, 60);
  const y = logAxis([1 / slowFactor, slowFactor, ...rows.map(slownessOf)], bottom, top, 10, 28);
  drawColumns(figure, x, top, bottom, sizeText);
  for (const tick of y.ticks) {
    figure.add('line', {x1: 48, x2: right, y1: y.at(tick), y2: y.at(tick), stroke: RULE});
    figure.caption(44, y.at(tick), `${Number(tick.toPrecision(2))}×`, 'end');
  }
  figure.add('line', {x1: 48, x2: right, y1: y.at(1), y2: y.at(1), stroke: INK});
  figure.add('line', {x1: 48, x2: right, y1: y.at(slowFactor), y2: y.at(slowFactor), stroke: PALETTE[5],
    'stroke-dasharray': '6 4'});
  const looks = {'this series': [0, {fill: PALETTE[0]}], 'other series': [0, {fill: MUTED, opacity: 0.35}],
    'slow': [2, {fill: PALETTE[5]}]};
  const kindOf = row => row.slow ? 'slow' : row.series === chosen ? 'this series' : 'other series';
  const own = rows.filter(row => row.series === chosen).sort((a, b) => a.size - b.size);
  const placeOf = row => [x.at(row.size), y.at(slownessOf(row))];
  const dot = row => {
    const [form, look] = looks[kindOf(row)];
    figure.add('path', {d: marker(form, ...placeOf(row)), ...look, 'data-series': row.series},
      `${series[row.series]}, line ${row.line}: ${timeText(row.measured)}, and ${timeText(row.predicted)} predicted`);
  };
  rows.filter(row => row.series !== chosen).forEach(dot);
  figure.add('polyline', {points: own.map(row => placeOf(row).map(rounded)).join(' '), fill: 'none',
    stroke: PALETTE[0]});
  own.forEach(dot);
  figure.legend(Object.entries(looks).filter(([name]) => rows.some(row => kindOf(row) === name))
    .map(([name, [form, look]]) => ({name, mark: (...at) => figure.add('path', {d: marker(form, ...at), ...look})})));
}

/** @type {(comparison: Comparison) => void} */
function listErrors({summaries, rows, series, slow_factor: slowFactor}) {
  const text = share => `${(share * 100).toFixed(1)} %`;
  const [all] = summaries;
  byId('accuracy').textContent = `Over ${counted(all.rows, 'row')}, the median error is ${text(all.median_error)}, ` +
    `and nine in ten are within ${text(all.p90_error)}.` + (all.slow_rows === 0 ? '' :
    ` In ${all.slow_rows}, the cluster took more than ${slowFactor} times as long as the model.`);
  tabulate('errors', ['Rows', 'Median', '90 %', 'Bias', 'Of'],
    summaries.map(each => [each.rows, text(each.median_error), text(each.p90_error), text(each.bias), each.name]));
  const slow = rows.filter(row => row.slow && row.predicted > 0).sort((a, b) => slownessOf(b) - slownessOf(a));
  byId('slow-title').hidden = byId('slow').hidden = slow.length === 0;
  byId('slow-title').textContent = `Far slower than the model${slow.length > 20 ? ': the worst 20' : ''}`;
  tabulate('slow', ['Times', 'Size', 'Line', 'Series'],
    slow.slice(0, 20).map(row => [slownessOf(row).toFixed(1), sizeText(row.size), row.line, series[row.series]]));
}
