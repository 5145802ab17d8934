// The figures of one call.

/** @type {(terms: number[], names?: string[], colours?: string[]) => {name: string, colour: string}[]} */
const termLegend = (terms, names = report.terms, colours = TERM_COLOURS) =>
  distinct(terms).sort().map(term => ({name: names[term], colour: colours[term]}));

/**
 * @typedef {Object} Split  One bar.
 * @property {string} name
 * @property {Object<string, number>} terms_s
 * @property {number} [time]  Its length, if that is not the sum of its terms.
 * @property {string} [text]  That time.
 * @property {string} [colour]  If it has no terms.
 * @property {Object} [target]  What a click chooses.
 * @property {boolean} [isChosen]
 */

/**
 * Stacked bars, all to one scale.
 * @type {(host: string, title: string, subject: string, groups: {heading?: string, splits: Split[]}[],
 *   terms?: string[], colours?: string[]) => void}
 */
function drawSplits(host, title, subject, groups, terms = report.terms || [], colours = TERM_COLOURS) {
  const figure = new Figure(host, title, subject);
  const sumOf = split => Object.values(split.terms_s).reduce((a, b) => a + b, 0);
  const timeOf = split => split.time || sumOf(split);
  const textOf = split => split.text === undefined ? timeText(timeOf(split)) : split.text;
  const all = groups.flatMap(group => group.splits);
  const column = figure.labelColumn(all.map(split => split.name));
  const left = Math.max(column, 10);
  const right = figure.width - largest(all.map(split => widthOf(textOf(split)))) - 8;
  const x = linearAxis(largest(all.map(timeOf)), left, right);
  const used = [];
  for (const {heading, splits} of groups) {
    if (heading) figure.paragraph(heading);
    for (const split of splits) {
      const y = figure.labelledRow(split.name, column, 20, split.isChosen && all.length > 1);
      const length = x.at(timeOf(split)) - left;
      const choice = choiceOf(split.target);
      figure.add('rect', {x: 0, y, width: figure.width, height: 22, ...INVISIBLE, ...choice});
      figure.add('rect', {'x': left, y, 'width': length, 'height': 20, 'fill': split.colour || GREY,
        'data-bar': split.name, ...choice}, `${[heading, split.name].filter(Boolean).join(', ')}: ${textOf(split)}`);
      let reached = left;
      terms.forEach((name, term) => {
        if (!split.terms_s[name]) return;
        const share = split.terms_s[name] / sumOf(split);
        const label = `${name} ${percentText(share)}`;
        figure.add('rect', {'x': reached, y, 'width': share * length, 'height': 20, 'fill': colours[term],
          'data-term': name, ...choice},
        `${split.name}, ${name}: ${timeText(split.terms_s[name])}, ${percentText(share)}`);
        if (share * length > widthOf(label) + 12) figure.text(reached + 6, y + 10, label, {fill: inkOn(colours[term])});
        reached += share * length;
        used.push(term);
      });
      figure.text(left + length + 6, y + 10, textOf(split));
    }
    figure.take(4);
  }
  const axis = figure.take(26);
  drawColumns(figure, x, axis - 4, axis + 1, timeText);
  figure.legend(termLegend(used, terms, colours));
  if (all.some(split => textOf(split).endsWith('*'))) figure.paragraph('* the fastest of its group');
}

/** @type {(pictures: Pictures, row: number) => string} */
function rowName({ranks, ranks_per_row: each}, row) {
  const last = Math.min(ranks, (row + 1) * each) - 1;
  return last === row * each ? String(last) : `${row * each}–${last}`;
}

/** @type {(pictures: Pictures) => number} */
const rowHeight = pictures => Math.min(30, Math.max(13, Math.floor(300 / pictures.load.length)));

/**
 * Labels a row for each rank.
 * @type {(figure: Figure, pictures: Pictures, height: number) => {left: number, top: number, bottom: number}}
 */
function drawRankRows(figure, pictures, height) {
  const rows = pictures.load.length;
  const left = widthOf(rowName(pictures, rows - 1)) + 14;
  const top = figure.take(rows * height);
  for (let row = 0; row < rows; row += Math.ceil(12 / height))
    figure.caption(left - 6, top + (row + 0.5) * height, rowName(pictures, row), 'end');
  return {left, top, bottom: top + rows * height};
}

/** @type {(pictures: Pictures, subject: string) => void} */
function drawTimeline(pictures, subject) {
  const figure = new Figure('timeline', 'Timeline by rank, with the critical path', subject);
  const height = rowHeight(pictures);
  const {left, top, bottom} = drawRankRows(figure, pictures, height);
  const axis = linearAxis(pictures.end_s, left, figure.width - 8);
  const x = tick => axis.at(tick / pictures.ticks * pictures.end_s);
  const y = row => top + (row + 0.5) * height;
  const bar = ([row, begin, end, term], upper = 0, lower = 1) => figure.fill(TERM_COLOURS[term],
    box(x(begin), y(row) + (upper - 0.5) * (height - 4),
      Math.max(0.6, x(end) - x(begin)), (lower - upper) * (height - 4)));
  drawColumns(figure, axis, top, bottom, timeText);

  // Computing goes on beside messages, so it gets the lower half of a row.
  const computes = term => report.terms[term] === 'computation';
  const divide = pictures.bars.some(part => computes(part[3])) ? 0.5 : 1;
  for (const [row, begin, end, term] of pictures.bars)
    bar([row, begin, end - Math.min((end - begin) / 4, pictures.ticks / figure.width), term],
      ...computes(term) ? [divide, 1] : [0, divide]);
  figure.paint({opacity: '0.35', class: 'bars'});
  const messages = pictures.bars.filter(([row, , , , peer]) => row !== peer);
  if (messages.length <= 300)
    figure.add('path', {stroke: MUTED, opacity: '0.4', 'stroke-width': 0.7, d: messages.map(([row, begin, end, , to]) =>
      `M${rounded(x(begin))} ${y(row)}L${rounded(x(end))} ${y(to)}`).join('')});
  figure.add('polyline', {fill: 'none', stroke: INK, 'stroke-width': 1.3, class: 'path', points: pictures.path
    .map(([row, begin, end]) => `${rounded(x(begin))},${y(row)} ${rounded(x(end))},${y(row)}`).join(' ')});
  for (const stretch of pictures.path) bar(stretch);
  figure.paint();
  figure.take(26);
  const faint = (...[cx, cy]) =>
    figure.add('path', {d: box(cx - 6, cy - 6, 12, 12), fill: PALETTE[0], opacity: '0.35'});
  figure.legend([...termLegend([...pictures.path, ...pictures.bars].map(part => part[3])),
    {name: 'faint: off the critical path', mark: faint}]);
}

/** @type {(pictures: Pictures, subject: string) => void} */
function drawLoad(pictures, subject) {
  const figure = new Figure('load', 'Load by rank', subject);
  const heading = figure.take(18) + 7;
  const height = rowHeight(pictures);
  const {left, top} = drawRankRows(figure, pictures, height);
  const width = (figure.width - left) / 3;
  const most = largest(pictures.load.flat()) || 1;
  const peaks = figure.take(22) + 11;
  ['sent', 'received', 'reduced'].forEach((name, kind) => {
    const x = left + kind * width;
    figure.text(x, heading, name);
    figure.caption(x, peaks, `≤ ${sizeText(largest(pictures.load.map(row => row[kind])))}`, 'start');
    pictures.load.forEach((amounts, row) => figure.add('rect', {
      x, y: top + row * height + 1, width: amounts[kind] / most * (width - 12), height: height - 3,
      fill: PALETTE[[0, 4, 2][kind]], 'data-load': name,
    }, `rank ${rowName(pictures, row)} ${name} ${sizeText(amounts[kind])}`));
  });
}

/** @type {(pictures: Pictures, subject: string) => void} */
function drawTraffic(pictures, subject) {
  const figure = new Figure('traffic', 'Traffic, from row to column', subject);
  const rows = pictures.traffic.length;
  const heading = figure.take(18) + 7;
  const label = widthOf(rowName(pictures, rows - 1));
  const cell = Math.min(rowHeight(pictures), (figure.width - label - 28) / rows);
  const {left, top} = drawRankRows(figure, pictures, cell);
  const amounts = distinct(pictures.traffic.flat()).filter(bytes => bytes > 0).sort((a, b) => a - b);
  const colour = bytes => ramp(0.95 - 0.75 * bytes / amounts[amounts.length - 1]);
  figure.add('rect', {x: left, y: top, width: rows * cell, height: rows * cell, fill: WELL});
  for (let column = 0; column < rows; column += Math.ceil((widthOf(String(pictures.ranks)) + 6) / cell))
    figure.caption(left + (column + 0.5) * cell, heading, String(column * pictures.ranks_per_row));
  pictures.traffic.forEach((sent, from) => sent.forEach((bytes, to) => bytes > 0 && figure.add('rect', {
    x: left + to * cell, y: top + from * cell, width: cell - 1, height: cell - 1, fill: colour(bytes),
    'data-traffic': [from, to, bytes],
  }, `${rowName(pictures, from)} to ${rowName(pictures, to)}: ${sizeText(bytes)}`)));
  figure.take(4);
  figure.legend(distinct([0, 1, 2, 3].map(third => amounts[Math.round(third / 3 * (amounts.length - 1))]))
    .filter(Boolean).map(bytes => ({name: sizeText(bytes), colour: colour(bytes)})));
}

/** @type {(pictures: Pictures, subject: string) => void} */
function drawTiers({tiers}, subject) {
  if (tiers.length === 0) return clear('tiers');
  const figure = new Figure('tiers', 'Link use by tier, over the call', subject);
  const names = tiers.map(tier => `${tier.name} (${counted(tier.links, 'link')})`);
  const left = figure.labelColumn(names);
  const width = figure.width - left - 60;
  tiers.forEach(({mean, peak}, index) => {
    const y = figure.labelledRow(names[index], left, 20);
    for (const [share, fill] of [[1, WELL], [peak, PALETTE[4]], [mean, PALETTE[0]]])
      figure.add('rect', {x: left, y, width: share * width, height: 20, fill},
        `${names[index]}: mean ${percentText(mean)}, busiest ${percentText(peak)}`);
    figure.text(left + width + 6, y + 10, percentText(peak));
  });
  figure.take(4);
  figure.legend([{name: 'mean of the links in use', colour: PALETTE[0]}, {name: 'the busiest', colour: PALETTE[4]}]);
}
