// The page of `collsim run`.

/**
 * The sizes at which one algorithm is marked as the fastest. Nothing is known between two simulated sizes, so where
 * the winner changes there is a band, and no threshold.
 * @type {(jobs: Job[]) => WinningRange[]}
 */
function rangesOf(jobs) {
  const ranges = [];
  for (const job of jobs) {
    const winners = job.rows.filter(row => row.fastest);
    const last = ranges[ranges.length - 1];
    const staying = last ? winners.filter(row => last.winners.some(other => labelOf(other) === labelOf(row))) : [];
    if (staying.length > 0) Object.assign(last, {winners: staying, to: sizeOf(job)});
    else ranges.push({winners, job, from: sizeOf(job), to: sizeOf(job), band: last && [last.to, sizeOf(job)]});
  }
  return ranges.map(({winners, ...range}) => ({...range, label: winners.map(labelOf).join(' = '),
    name: shownAs(winners.find(row => !row.dashed) || winners[0])}));
}

/** The jobs that share a chart with this one, by scale. @type {(job: Job) => ?{by: Abscissa, scales: Job[][]}} */
function chartOf(job) {
  const jobs = report.jobs.filter(other => other.chart === job.chart);
  const scales = grouped(along(jobs, BY_SIZE), scaleOf);
  if (scales.some(scale => scale.length > 1)) return {by: BY_SIZE, scales};
  const byRanks = along(jobs, BY_RANKS);
  const sizes = byRanks.map(sizeOf);
  const isOneSize = largest(sizes) <= smallest(sizes) * 1.1;  // but for rounding
  return isOneSize && distinct(byRanks.map(BY_RANKS.of)).length > 1 ? {by: BY_RANKS, scales: [byRanks]} : null;
}

/** @type {(job: Job) => boolean} Whether there are curves. */
function showSweep(job) {
  const {by, scales = []} = chartOf(job) || {};
  const jobs = scales.find(scale => by === BY_RANKS || scaleOf(scale[0]) === scaleOf(job));
  byId('sweep').hidden = !jobs;
  if (!jobs) return false;
  const hasRivals = by === BY_SIZE && namesIn(scales.flat()).length > 1;
  const ranges = hasRivals ? rangesOf(jobs) : [];
  const subject = by === BY_SIZE ? `${job.chart}, ${scaleOf(job)}` :
    job.chart + (sizeOf(job) > 0 ? `, ${sizeText(sizeOf(job))}` : '');
  for (const field of ['time', 'busbw']) drawCurves(field, field, {subject, jobs, by, chosen: job, ranges});
  if (hasRivals)
    drawWinners(job.chart,
      scales.map(scale => ({label: scaleOf(scale[0]), ranges: rangesOf(scale), isChosen: scale === jobs})));
  else clear('winners');
  list(byId('range-notes'), ranges.length > 1 ? [...ranges.map(rangeText),
    'No size within such a gap was simulated. `collsim tune` searches for the size at which the winner changes.'] : []);
  return true;
}

/** @type {(job: Job, chosen: Row, isAlone: boolean) => void} */
function showCase(job, chosen, isAlone) {
  const winners = job.rows.filter(row => row.fastest);
  byId('verdict').textContent = job.verdict ||
    (job.rows.filter(row => row.time).length > 1 ? `The fastest: ${winners.map(labelOf).join(' = ')}.` : '');
  const jobs = report.jobs.filter(each => each === job || !isAlone && each.rows.some(row => row.detail));
  const common = commonParts(jobs.map(each => each.question));
  const groups = jobs.map(each => {
    const timed = each.rows.filter(row => row.time !== null);
    return {heading: each.question.split(', ').filter(part => !common.includes(part)).join(', '),
      splits: timed.map(row => ({name: labelOf(row), time: row.time, target: row, isChosen: row === chosen,
        text: row.cells.time + (row.fastest && timed.length > 1 ? ' *' : ''),
        terms_s: row.detail ? row.detail.explanation.terms_s : {}}))};
  }).filter(group => group.splits.length > 0);
  if (groups.length > 0) drawSplits('split', 'The time, divided as the critical path is', common.join(', '), groups);
  else clear('split');
  list(byId('problems'), job.rows.filter(row => row.problem).map(row => `${row.name}: ${row.problem}`));
}

/** @type {(job: Job, row: Row) => void} */
function showPoint(job, row) {
  const {explanation = {findings: {}}, pictures, player = {}} = row.detail || {};
  const asked = job.question + (player.in_place && !player.grid ? ', in place' : '');
  byId('point-title').textContent = `In detail: ${labelOf(row)}`;
  clear('findings');
  for (const [topic, textContent] of Object.entries({case: asked, ...row.cells, ...explanation.findings})) {
    append(byId('findings'), 'dt', {textContent: topic.replace(/_/g, ' ')});
    append(byId('findings'), 'dd', {textContent});
  }
  list(byId('point-notes'), pictures ? pictures.notes :
    [row.problem || 'This page has no room for the details of this point. To see them, run it alone.']);
  byId('pictures').hidden = !pictures;
  if (!pictures) return;
  const subject = subjectOf({job, row});
  if (explanation.phases.length > 0)
    drawSplits('phases', 'The critical path by phase', subject, [{splits: explanation.phases}]);
  else clear('phases');
  for (const draw of [drawTimeline, drawTiers, drawLoad, drawTraffic]) draw(pictures, subject);
}

/** @type {(choice: Choice) => string} */
const subjectOf = ({job, row}) => row.name === 'program' ? job.question : `${labelOf(row)}: ${job.question}`;

/** @type {(jobs: Job[]) => Page} */
function runPage(jobs) {
  assignStyles(namesIn(jobs));
  const placed = jobs.filter(job => job.ranks !== null);
  return {
    titles: jobs.length === 1 ? [jobs[0].question] : placed.map(job => `${job.chart}, ${scaleOf(job)}`),
    sections: ['why', 'point'],
    choices: new Choices(jobs.flatMap(job => job.rows.map(row => ({keys: row.keys, job, row})))),
    show({job, row}) {
      // Without curves, only the bars can set the cases side by side.
      showCase(job, row, showSweep(job));
      showPoint(job, row);
    },
  };
}
