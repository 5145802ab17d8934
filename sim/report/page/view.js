// What is chosen, and the controls that change it. The address can choose too: #scale=1&point=2&step=5.

/** @type {Report} */
const report = JSON.parse(byId('data').textContent);
/** @type {{job: Job, row: Row}[]} */
const detailed = report.jobs.flatMap(job => job.rows.filter(row => row.detail).map(row => ({job, row})));
const view = {chart: 0, scale: 0, point: 0, step: 0, series: 0, layout: 0, timer: 0};

/** @type {(title: string) => string[]} */
const partsOf = title => title.split(', ');
/** @type {(titles: string[]) => string[]} */
const commonParts = titles => titles.map(partsOf).reduce((a, b) => a.filter(part => b.includes(part)));

/** @type {(id: string, texts: string[]) => void} */
function list(id, texts) {
  byId(id).replaceChildren();
  for (const text of texts) append(byId(id), 'li', text);
}

/** @type {(id: string, options: string[], chosen: number, choose: function(number): void) => void} */
function offer(id, options, chosen, choose) {
  const select = byId(id);
  select.replaceChildren();
  for (const option of options) append(select, 'option', option);
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  select.parentNode.hidden = options.length < 2;
}

/**
 * The jobs of each chart that has curves, by scale.
 * @type {() => {name: string, by: Abscissa, scales: Job[][]}[]}
 */
function findCharts() {
  const grouped = (items, keyOf) => [...items.reduce((groups, item) => {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
    return groups;
  }, new Map()).values()];
  return grouped(report.jobs, job => job.chart).flatMap(jobs => {
    const name = jobs[0].chart;
    const scales = grouped(along(jobs, BY_SIZE), scaleOf);
    if (scales.some(scale => scale.length > 1)) return [{name, by: BY_SIZE, scales}];
    const byRanks = along(jobs, BY_RANKS);
    const sizes = byRanks.map(sizeOf);
    const isOneSize = largest(sizes) <= smallest(sizes) * 1.1;  // but for rounding
    return isOneSize && distinct(byRanks.map(BY_RANKS.of)).length > 1 ? [{name, by: BY_RANKS, scales: [byRanks]}] : [];
  });
}
const charts = findCharts();

/** @type {(comparison: Comparison) => void} */
function showComparison(comparison) {
  byId('comparison').hidden = false;
  offer('choose-series', comparison.series, view.series, series => change({series}));
  drawSeries(comparison.rows.filter(row => row.series === view.series));
  drawDeviations(comparison, view.series);
  listErrors(comparison);
}

/** @type {(diagnosis: Diagnosis) => void} */
function showDiagnosis(diagnosis) {
  byId('diagnosis').hidden = false;
  list('health-findings', diagnosis.findings);
  offer('choose-run', diagnosis.runs.map(run => run.name), view.series, series => change({series}));
  drawDiagnosis(diagnosis, view.series);
}

function showSweep() {
  byId('sweep').hidden = charts.length === 0;
  if (charts.length === 0) return;
  const {name, by, scales} = charts[view.chart];
  offer('choose-chart', charts.map(chart => chart.name), view.chart, chart => change({chart, scale: 0}));
  offer('choose-scale', scales.map(scale => scaleOf(scale[0])), view.scale, scale => change({scale}));
  const tuned = scales.map(([first]) =>
    report.tables.find(each => each.chart === name && scaleOf(each) === scaleOf(first)));
  const tables = scales.map((scale, index) => tuned[index] || {...scale[0], ranges: intervalsOf(scale, by)});
  const names =
    distinct([...namesIn(scales.flat()), ...tables.flatMap(table => table.ranges.map(range => range.name))]);
  for (const field of ['time', 'busbw']) drawCurves(field, scales[view.scale], by, tables[view.scale].ranges, names);
  for (const id of ['winners', 'ranges']) byId(id).replaceChildren();
  if (by === BY_SIZE && names.length > 1) drawWinners(tables, names);
  if (tuned[view.scale]) listRanges(tuned[view.scale].ranges);
}

/** @type {(job: Job) => void} */
function showCase(job) {
  const cases = distinct(detailed.map(each => each.job));
  const choose = other => {
    const same = detailed.findIndex(each => each.job === other && each.row.name === detailed[view.point].row.name);
    change({point: same >= 0 ? same : detailed.findIndex(each => each.job === other), step: 0});
  };
  offer('choose-case', cases.map(each => each.question), cases.indexOf(job), index => choose(cases[index]));
  const common = commonParts(cases.map(each => each.question));
  byId('verdict').textContent = job.verdict;
  // Without curves, this is the only figure that can set the cases side by side.
  drawSplits('split', 'The critical path', (charts.length > 0 ? [job] : cases).map(each => ({
    heading: charts.length > 0 ? each.question :
      partsOf(each.question).filter(part => !common.includes(part)).join(', '),
    splits: each.rows.filter(row => row.detail).map(row => ({...row.detail.explanation, row}))})));
}

function showPoint() {
  const {job, row} = detailed[view.point];
  const {explanation, pictures} = row.detail;
  const candidates = detailed.filter(each => each.job === job);
  showCase(job);
  offer('choose-algorithm', candidates.map(each => each.row.name), candidates.indexOf(detailed[view.point]),
    index => change({point: detailed.indexOf(candidates[index]), step: 0}));
  byId('findings').replaceChildren();
  const findings = Object.entries(explanation.findings).map(([topic, text]) => [topic.replace(/_/g, ' '), text]);
  for (const [topic, text] of [[row.name, timeText(row.time)], ...findings]) {
    append(byId('findings'), 'dt', fitted(topic, 200));
    append(byId('findings'), 'dd', text);
  }
  list('point-notes', pictures.notes);
  if (explanation.phases.length > 0) drawSplits('phases', 'The critical path by phase', [{splits: explanation.phases}]);
  else byId('phases').replaceChildren();
  for (const draw of [drawTimeline, drawTiers, drawLoad, drawTraffic]) draw(pictures);
}

/** @type {(wanted: number) => void} */
function showStep(wanted) {
  const {player} = detailed[view.point].row.detail;
  const plays = typeof player !== 'string';
  byId('no-player').textContent = plays ? '' : player;
  byId('buttons').hidden = byId('player').hidden = !plays;
  if (!plays) return;
  const last = player.steps.length - 1;
  view.step = Math.max(0, Math.min(last, wanted));
  Object.assign(byId('slider'), {max: last, value: view.step});
  byId('first').disabled = byId('back').disabled = view.step === 0;
  byId('next').disabled = byId('last').disabled = view.step === last;
  if (view.step === last) play(false);
  drawStep(player, view.step);
}

/** @type {(on: boolean) => void} */
function play(on) {
  clearInterval(view.timer);
  if (on && byId('last').disabled) showStep(0);
  view.timer = on ? setInterval(() => showStep(view.step + 1), 900) : 0;
  byId('play').textContent = on ? 'Pause' : 'Play';
}

/** Redraws all. @type {(changes: Object) => void} */
function change(changes) {
  Object.assign(view, changes);
  play(false);
  showSweep();
  if (report.comparison) showComparison(report.comparison);
  if (report.training) showTraining(report.training.layouts);
  if (report.diagnosis) showDiagnosis(report.diagnosis);
  for (const id of ['why', 'point', 'steps']) byId(id).hidden = detailed.length === 0;
  if (detailed.length === 0) return;
  showPoint();
  showStep(view.step);
}

function listen() {
  const actions = {first: () => showStep(0), back: () => showStep(view.step - 1), play: () => play(!view.timer),
    next: () => showStep(view.step + 1), last: () => showStep(Infinity)};
  const keys = {Home: 'first', ArrowLeft: 'back', p: 'play', ArrowRight: 'next', End: 'last'};
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  byId('slider').oninput = () => showStep(Number(byId('slider').value));
  addEventListener('keydown', event => {
    const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target instanceof HTMLSelectElement;
    if (isTaken || !keys[event.key] || !byId('buttons').offsetParent) return;
    event.preventDefault();
    actions[keys[event.key]]();
    byId('steps').scrollIntoView({block: 'nearest'});
  });
  addEventListener('click', ({target}) => {
    if (target.dataset && target.dataset.choice) change({point: Number(target.dataset.choice), step: 0});
    if (target.dataset && target.dataset.series) change({series: Number(target.dataset.series)});
  });
  addEventListener('resize', () => change({}));
}

function start() {
  const titles = report.jobs.map(job =>
    report.jobs.length === 1 && job.question || `${job.chart}, ${scaleOf(job)}`);
  if (report.comparison) titles.push(`Measurements against ${report.comparison.platform}`);
  if (report.training) titles.push(...report.training.layouts.map(layout => layout.title));
  if (report.diagnosis) titles.push(report.diagnosis.healthy ? 'Healthy' : 'Not healthy');
  document.title = byId('title').textContent = (titles.length > 0 && commonParts(titles).join(', ')) || 'Results';
  list('notes', report.notes);
  const problems = distinct(report.jobs.flatMap(job => job.rows.filter(row => row.problem))
    .map(row => `Left out at some points: ${row.name}: ${row.problem}`));
  list('problems', problems.length > 8 ? [...problems.slice(0, 8), `and ${problems.length - 8} more`] : problems);
  listen();
  const address = new URLSearchParams(location.hash.slice(1));
  const asked = name => parseInt(address.get(name), 10) || 0;
  const among = (items, name) => items[asked(name)] ? asked(name) : 0;
  change({scale: among(charts.length > 0 ? charts[0].scales : [], 'scale'), point: among(detailed, 'point'),
    step: asked('step')});
}
start();
