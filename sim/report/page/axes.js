/**
 * @typedef {{from: number, to: number, at: function(number): number, ticks: number[]}} Axis
 * @type {(values: number[], from: number, to: number, base: number, gap: number) => Axis}
 */
function logAxis(values, from, to, base, gap) {
  const log = value => Math.log(value) / Math.log(base);
  const pad = base === 10 || smallest(values) === largest(values) ? 0.12 : 0;
  const low = log(smallest(values)) - pad;
  const high = Math.max(low + 0.01, log(largest(values)) + pad);
  const most = Math.max(2, Math.abs(to - from) / gap);
  const stride = (base === 2 ? [1, 2, 5, 10, 20] : [1, 2, 3, 6]).find(each => (high - low) / each <= most) || 30;
  const between = base === 10 && high - low < 2.5 ? (high - low < 0.8 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 2, 5]) : [1];
  const ticks = [];
  for (let power = Math.floor(low / stride) * stride; power <= high + 1e-9; power += stride)
    ticks.push(...between.map(factor => factor * base ** power));
  const inside = ticks.filter(tick => log(tick) >= low - 1e-9 && log(tick) <= high + 1e-9);
  return {from, to, at: value => from + (log(value) - low) / (high - low) * (to - from),
          ticks: inside.length > 1 ? inside : distinct([smallest(values), largest(values)])};
}

/** From 0. @type {(end: number, from: number, to: number) => Axis} */
function linearAxis(end, from, to) {
  const least = (end || 1) / Math.max(2, (to - from) / 64);
  const step = [1, 2, 5, 10].map(factor => factor * 10 ** Math.floor(Math.log10(least))).find(each => each >= least);
  return {from, to, at: value => from + value / (end || 1) * (to - from),
          ticks: Array.from({length: Math.floor(end / step + 1e-9) + 1}, (_, index) => index * step)};
}

/** @type {(figure: Figure, axis: Axis, top: number, bottom: number, label: function(number): string) => void} */
function drawColumns(figure, axis, top, bottom, label) {
  for (const tick of axis.ticks) {
    const x = axis.at(tick);
    figure.add('line', {x1: x, x2: x, y1: top, y2: bottom, stroke: RULE});
    figure.caption(Math.min(x, figure.width - widthOf(label(tick)) / 2), bottom + 11, label(tick));
  }
}
