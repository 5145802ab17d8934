// The page of `collsim compare`.

/** @type {(row: Compared) => number} */
const slownessOf = row => row.measured / row.predicted;

/**
 * Measured times beside the model's, which the points have under the name `model`.
 * @type {(subject: string, points: Object[], model: string) => void}
 */
function drawMeasured(subject, points, model) {
  const jobs = along(points.map(point => ({rows: ['measured', model].filter(name => point[name] > 0).map(name => ({
    name, size: point.size, time: point[name], busbw: point.bus_bytes / point[name] / 1e9, dashed: name === model,
    ...name === model && point.range ? {range: point.range, cells: {time: point.cells[2], range: point.cells[3]}} : {},
  }))})), BY_SIZE);
  for (const field of ['time', 'busbw']) drawCurves(`measured-${field}`, field, {subject, jobs, by: BY_SIZE});
}

/** Training steps have no size, so each gets a pair of bars. @type {(subject: string, rows: Compared[]) => void} */
function drawMeasuredSteps(subject, rows) {
  if (rows.length === 0) return clear('measured-steps');
  const names = ['measured', 'predicted'];
  drawSplits('measured-steps', 'The time of a step', subject, rows.map(row => ({
    heading: `line ${row.cells[0]}, ${row.cells[5]}`,
    splits: names.map((name, index) => ({name, time: row[name] || 0, text: row.cells[index + 1], terms_s: {},
      colour: colourOf(name)}))})));
}

/** @type {(comparison: Comparison, chosen: number) => void} */
function drawDeviations({rows: all, series, slow_factor: slowFactor}, chosen) {
  const rows = all.filter(row => row.size > 0 && row.predicted > 0 && !series[row.series].has_steps);
  if (rows.length === 0) return clear('deviations');
  const figure = new Figure('deviations', 'Measured time over predicted', 'All rows of all series');
  const top = figure.take(290) + 6;
  const bottom = top + 258;
  const right = figure.width - 14;
  const x = logAxis(rows.map(row => row.size), 52, right, 2, 64);
  const y = logAxis([1 / slowFactor, slowFactor, ...rows.map(slownessOf)], bottom, top, 10, 28);
  drawColumns(figure, x, top, bottom, sizeText);
  for (const tick of y.ticks) {
    figure.add('line', {x1: 48, x2: right, y1: y.at(tick), y2: y.at(tick), stroke: RULE});
    figure.caption(44, y.at(tick), `${Number(tick.toPrecision(2))}×`, 'end');
  }
  figure.add('line', {x1: 48, x2: right, y1: y.at(1), y2: y.at(1), stroke: INK});
  figure.add('line', {x1: 48, x2: right, y1: y.at(slowFactor), y2: y.at(slowFactor), stroke: PALETTE[5],
    'stroke-dasharray': '6 4'});
  const looks = {'this series': [0, {fill: PALETTE[0]}], 'other series': [0, {fill: MUTED, opacity: '0.35'}],
    'slow': [2, {fill: PALETTE[5]}]};
  const kindOf = row => row.slow ? 'slow' : row.series === chosen ? 'this series' : 'other series';
  const own = rows.filter(row => row.series === chosen).sort((a, b) => a.size - b.size);
  const placeOf = row => [x.at(row.size), y.at(slownessOf(row))];
  const dot = row => {
    const [form, look] = looks[kindOf(row)];
    figure.add('path', {d: marker(form, ...placeOf(row)), ...look, ...choiceOf(series[row.series])},
      `${series[row.series].name}, ${row.cells[0]}: measured ${row.cells[1]}, predicted ${row.cells[2]}`);
  };
  rows.filter(row => row.series !== chosen).forEach(dot);
  figure.add('polyline', {points: own.map(row => placeOf(row).map(rounded)).join(' '), fill: 'none',
    stroke: PALETTE[0]});
  own.forEach(dot);
  figure.legend(Object.entries(looks).filter(([name]) => rows.some(row => kindOf(row) === name))
    .map(([name, [form, look]]) => ({name, mark: (...at) => figure.add('path', {d: marker(form, ...at), ...look})})));
}

/** @type {(series: Series, rows: Compared[]) => TextTable} */
function seriesTable(series, rows) {
  const titles =
    [series.has_steps ? 'line' : 'size', 'measured', 'predicted', 'range', 'deviation', 'simulated as', ''];
  const used = [...titles.keys()].filter(column => rows.some(row => row.cells[column]));
  return {title: series.name, columns: used.map(column => ({title: titles[column], is_number: column < 5})),
    rows: rows.map(row => used.map(column => row.cells[column]))};
}

/** @type {(comparison: Comparison) => Page} */
function comparisonPage(comparison) {
  const subjects = distinct(comparison.series.map(series => series.subject)).join(', ');
  assignStyles(['measured', 'predicted']);
  byId('assessment').textContent = comparison.verdict;
  list(byId('evidence'), comparison.findings);
  tabulate('tables', comparison.tables);
  return {
    titles: [`Measured ${subjects} against the model of ${comparison.platform}`],
    sections: ['measurements'],
    choices: new Choices(comparison.series.map((series, number) => ({keys: {series: series.name}, series, number})),
      ['series']),
    show({series, number}) {
      const rows = comparison.rows.filter(row => row.series === number);
      drawMeasured(series.name, series.has_steps ? [] : rows, 'predicted');
      drawMeasuredSteps(series.name, series.has_steps ? rows : []);
      tabulate('series', [seriesTable(series, rows)]);
      drawDeviations(comparison, number);
    },
  };
}
