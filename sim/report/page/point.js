// The figures of one call.

/** Lets a click choose the row. @type {(row: Row) => Object} */
const choiceOf = row => row.detail ? {'data-choice': detailed.findIndex(each => each.row === row)} : {};

/** @type {(terms: number[], names?: string[], colours?: string[]) => {name: string, colour: string}[]} */
const termLegend = (terms, names = report.terms, colours = TERM_COLOURS) =>
  distinct(terms).sort().map(term => ({name: names[term], colour: colours[term]}));

/**
 * Stacked bars. Groups share a scale, unless that would hide some of them.
 * @typedef {{name: string, terms_s: Object<string, number>, row?: Row}} Split
 * @type {(host: string, title: string, groups: {heading?: string, splits: Split[]}[], terms?: string[],
 *   colours?: string[]) => void}
 */
function drawSplits(host, title, groups, terms = report.terms, colours = TERM_COLOURS) {
  const figure = new Figure(host, title);
  const total = split => Object.values(split.terms_s).reduce((a, b) => a + b);
  const all = groups.flatMap(group => group.splits);
  const left = Math.min(figure.width * 0.4, largest(all.map(split => split.name.length)) * LETTER) + 16;
  const ends = groups.map(group => largest(group.splits.map(total)));
  const used = [];
  groups.forEach(({heading, splits}, index) => {
    const x = linearAxis(largest(ends) < 30 * smallest(ends) ? largest(ends) : ends[index], left, figure.width - 58);
    if (heading) figure.caption(0, figure.take(22) + 12, fitted(heading, figure.width), 'start');
    for (const split of splits) {
      const y = figure.take(24);
      const choice = split.row ? choiceOf(split.row) : {};
      let reached = 0;
      figure.text(left - 8, y + 10, fitted(split.name, left - 10), {'text-anchor': 'end', ...choice});
      terms.forEach((name, term) => {
        const time = split.terms_s[name];
        if (!time) return;
        const width = x.at(time) - left;
        const share = percentText(time / total(split));
        figure.add('rect', {x: x.at(reached), y, width, height: 20, fill: colours[term], 'data-term': name,
          ...choice}, `${name}: ${timeText(time)}, ${share}`);
        if (width > (name.length + 9) * LETTER)
          figure.text(x.at(reached) + 6, y + 10, `${name} ${share}`,
            {fill: inkOn(PALETTE.indexOf(colours[term]), 1), 'pointer-events': 'none'});
        reached += time;
        used.push(term);
      });
      figure.text(x.at(reached) + 6, y + 10, timeText(reached));
    }
  });
  figure.take(4);
  figure.legend(termLegend(used, terms, colours));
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
  const left = rowName(pictures, rows - 1).length * LETTER + 14;
  const top = figure.take(rows * height);
  for (let row = 0; row < rows; row += Math.ceil(12 / height))
    figure.caption(left - 6, top + (row + 0.5) * height, rowName(pictures, row), 'end');
  return {left, top, bottom: top + rows * height};
}

/** @type {(pictures: Pictures) => void} */
function drawTimeline(pictures) {
  const figure = new Figure('timeline', 'Timeline by rank, with the critical path');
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
  figure.legend([...termLegend([...pictures.path, ...pictures.bars].map(part => part[3])),
    {name: 'pale: off the critical path', colour: '#bfdcec'}]);
}

/** @type {(pictures: Pictures) => void} */
function drawLoad(pictures) {
  const figure = new Figure('load', 'Load by rank');
  const heading = figure.take(18) + 7;
  const height = rowHeight(pictures);
  const {left, top} = drawRankRows(figure, pictures, height);
  const width = (figure.width - left) / 3;
  const most = largest(pictures.load.flat()) || 1;
  const peaks = figure.take(22) + 11;
  ['sent', 'received', 'reduced'].forEach((name, kind) => {
    const x = left + kind * width;
    figure.text(x, heading, name);
    figure.caption(x, peaks, `up to ${sizeText(largest(pictures.load.map(row => row[kind])))}`, 'start');
    pictures.load.forEach((amounts, row) => figure.add('rect', {
      x, y: top + row * height + 1, width: amounts[kind] / most * (width - 12), height: height - 3,
      fill: PALETTE[[0, 4, 2][kind]], 'data-load': name,
    }, `rank ${rowName(pictures, row)} ${name} ${sizeText(amounts[kind])}`));
  });
}

/** @type {(pictures: Pictures) => void} */
function drawTraffic(pictures) {
  const figure = new Figure('traffic', 'Traffic, from row to column');
  const rows = pictures.traffic.length;
  const heading = figure.take(18) + 7;
  const label = rowName(pictures, rows - 1).length * LETTER;
  const cell = Math.min(rowHeight(pictures), (figure.width - label - 16) / rows);
  const {left, top} = drawRankRows(figure, pictures, cell);
  const amounts = distinct(pictures.traffic.flat()).filter(bytes => bytes > 0).sort((a, b) => a - b);
  const colour = bytes => ramp(0.95 - 0.75 * bytes / amounts[amounts.length - 1]);
  figure.add('rect', {x: left, y: top, width: rows * cell, height: rows * cell, fill: '#f3f5f7'});
  for (let column = 0; column < rows; column += Math.ceil((String(pictures.ranks).length * LETTER + 6) / cell))
    figure.caption(left + (column + 0.5) * cell, heading, String(column * pictures.ranks_per_row));
  pictures.traffic.forEach((sent, from) => sent.forEach((bytes, to) => bytes > 0 && figure.add('rect', {
    x: left + to * cell, y: top + from * cell, width: cell - 1, height: cell - 1, fill: colour(bytes),
    'data-traffic': [from, to, bytes],
  }, `${rowName(pictures, from)} to ${rowName(pictures, to)}: ${sizeText(bytes)}`)));
  figure.take(4);
  figure.legend(distinct([0, 1, 2, 3].map(third => amounts[Math.round(third / 3 * (amounts.length - 1))]))
    .filter(Boolean).map(bytes => ({name: sizeText(bytes), colour: colour(bytes)})));
}

/** @type {(pictures: Pictures) => void} */
function drawTiers({tiers}) {
  if (tiers.length === 0) return byId('tiers').replaceChildren();
  const figure = new Figure('tiers', 'Link use by tier, over the call');
  const names = tiers.map(tier => `${tier.name} (${tier.links})`);
  const left = Math.min(figure.width * 0.4, largest(names.map(name => name.length)) * LETTER) + 16;
  const width = figure.width - left - 52;
  tiers.forEach(({mean, peak}, index) => {
    const y = figure.take(24);
    figure.text(left - 8, y + 10, fitted(names[index], left - 10), {'text-anchor': 'end'});
    for (const [share, fill] of [[1, '#f3f5f7'], [peak, PALETTE[4]], [mean, PALETTE[0]]])
      figure.add('rect', {x: left, y, width: share * width, height: 20, fill},
        `mean ${percentText(mean)}, busiest ${percentText(peak)}`);
    figure.text(left + width + 6, y + 10, percentText(peak));
  });
  figure.take(4);
  figure.legend([{name: 'mean of the links in use', colour: PALETTE[0]}, {name: 'the busiest', colour: PALETTE[4]}]);
}
