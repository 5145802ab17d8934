// Figures carry all their own styling, so that one can be cut out of the page as an SVG file.

const INK = '#1f2933';
const MUTED = '#5f6b76';
const RULE = '#e1e5ea';
const LETTER = 6.8;  // pixels, on average

// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const PALETTE = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#f0e442', '#555555'];
const TERM_COLOURS = [1, 3, 0, 5, 2, 7, 4, 6].map(index => PALETTE[index]);

/** From dark to light as `share` goes from 0 to 1, like viridis. @type {(share: number) => string} */
function ramp(share) {
  const stops = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
  const low = Math.min(3, Math.floor(share * 4));
  return `rgb(${stops[low].map((from, i) => Math.round(from + (stops[low + 1][i] - from) * (share * 4 - low)))})`;
}

/** @type {(index: number, count: number) => string} */
const colourOf = (index, count) => count <= PALETTE.length ? PALETTE[index] : ramp(index / (count - 1));

/** Black or white, whichever reads on colourOf(index, count). @type {(index: number, count: number) => string} */
const inkOn = (index, count) =>
  (count <= PALETTE.length ? [1, 3, 4, 6].includes(index) : index > 0.6 * count) ? '#000' : '#fff';

/** @type {(id: string) => HTMLElement} */
const byId = id => document.getElementById(id);
/** @type {<T>(items: T[]) => T[]} */
const distinct = items => [...new Set(items)];
/** @type {(numbers: number[]) => number} */
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
/** @type {(numbers: number[]) => number} */
const smallest = numbers => numbers.reduce((a, b) => Math.min(a, b), Infinity);
/** @type {(value: number) => number} */
const rounded = value => Math.round(value * 10) / 10;

/** @type {(text: string, width: number) => string} */
const fitted = (text, width) =>
  text.length * LETTER <= width + 1 ? text : text.slice(0, Math.max(1, width / LETTER - 1)) + '…';

/** Appends an HTML element. @type {(parent: Element, tag: string, text?: string) => HTMLElement} */
function append(parent, tag, text = '') {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/** Fills an HTML table. @type {(id: string, titles: string[], rows: string[][]) => void} */
function tabulate(id, titles, rows) {
  byId(id).replaceChildren();
  [titles, ...rows].forEach((cells, index) => {
    const row = append(byId(id), 'tr');
    for (const cell of cells) append(row, index === 0 ? 'th' : 'td', cell);
  });
}

/** Appends an SVG element. @type {(parent: Element, tag: string, attributes: Object, tip?: string) => SVGElement} */
function shape(parent, tag, attributes, tip) {
  const child = parent.appendChild(document.createElementNS('http://www.w3.org/2000/svg', tag));
  for (const [name, value] of Object.entries(attributes))
    child.setAttribute(name, typeof value === 'number' && !name.startsWith('data-') ? rounded(value) : value);
  if (tip) shape(child, 'title', {}).textContent = tip;
  return child;
}

/** A part of a path's outline. @type {(x: number, y: number, width: number, height: number) => string} */
const box = (x, y, width, height) =>
  `M${rounded(x)} ${rounded(y)}h${rounded(width)}v${rounded(height)}h${-rounded(width)}z`;

/** An SVG picture that fills the width of its host, and grows downwards. */
class Figure {
  /** @param {string} host @param {string} title */
  constructor(host, title) {
    byId(host).replaceChildren();
    this.width = Math.max(300, byId(host).clientWidth);
    this.svg = shape(byId(host), 'svg', {
      xmlns: 'http://www.w3.org/2000/svg', width: this.width, role: 'img', 'aria-label': title,
      'font-family': 'system-ui, sans-serif', 'font-size': 12, fill: INK});
    this.add('rect', {width: '100%', height: '100%', fill: '#fff'});
    this.text(0, 12, fitted(title, this.width / 1.2), {'font-size': 14, 'font-weight': 600});
    this.bottom = 0;
    this.take(26);
    this.outlines = new Map();
  }

  /** Reserves more height. @param {number} height @return {number} Where it begins. */
  take(height) {
    this.bottom += height;
    this.svg.setAttribute('height', Math.ceil(this.bottom));
    return this.bottom - height;
  }

  /** @param {string} tag @param {Object} attributes @param {string} [tip] */
  add(tag, attributes, tip) {
    return shape(this.svg, tag, attributes, tip);
  }

  /** Centred on y. @param {number} x @param {number} y @param {string} text @param {Object} [attributes] */
  text(x, y, text, attributes = {}) {
    this.add('text', {x, y: y + 4, ...attributes}).textContent = text;
  }

  /** @param {number} x @param {number} y @param {string} text @param {string} [anchor] */
  caption(x, y, text, anchor = 'middle') {
    this.text(x, y, text, {fill: MUTED, 'text-anchor': anchor});
  }

  /** Queues a box for paint(), which draws thousands as one path a colour. @param {string} colour @param {string} d */
  fill(colour, d) {
    this.outlines.set(colour, (this.outlines.get(colour) || '') + d);
  }

  /** @param {Object} [attributes] */
  paint(attributes = {}) {
    for (const [fill, d] of this.outlines) this.add('path', {d, fill, ...attributes});
    this.outlines.clear();
  }

  /** @param {{name: string, colour: string, mark?: function(number, number): void}[]} entries */
  legend(entries) {
    let x = Infinity;
    let y = 0;
    for (const {name, colour, mark} of entries) {
      const text = fitted(name, this.width - 24);
      const width = 34 + text.length * LETTER;
      if (x + width > this.width) [x, y] = [0, this.take(19) + 9];
      if (mark) mark(x + 7, y);
      else this.add('rect', {x: x + 1, y: y - 6, width: 12, height: 12, rx: 2, fill: colour});
      this.text(x + 19, y, text);
      x += width;
    }
  }
}

/**
 * @typedef {{at: function(number): number, ticks: number[]}} Axis
 * @type {(values: number[], from: number, to: number, base: number, gap: number) => Axis}
 */
function logAxis(values, from, to, base, gap) {
  const log = value => Math.log(value) / Math.log(base);
  const pad = base === 10 ? 0.12 : 0;
  const low = log(smallest(values)) - pad;
  const high = Math.max(low + 0.01, log(largest(values)) + pad);
  const most = Math.max(2, Math.abs(to - from) / gap);
  const stride = (base === 2 ? [1, 2, 5, 10, 20] : [1, 2, 3, 6]).find(each => (high - low) / each <= most) || 30;
  const between = base === 10 && high - low < 2.5 ? (high - low < 0.8 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 2, 5]) : [1];
  const ticks = [];
  for (let power = Math.floor(low / stride) * stride; power <= high + 1e-9; power += stride)
    ticks.push(...between.map(factor => factor * base ** power));
  const inside = ticks.filter(tick => log(tick) >= low - 1e-9 && log(tick) <= high + 1e-9);
  return {at: value => from + (log(value) - low) / (high - low) * (to - from),
          ticks: inside.length > 1 ? inside : distinct([smallest(values), largest(values)])};
}

/** From 0. @type {(end: number, from: number, to: number) => Axis} */
function linearAxis(end, from, to) {
  const least = (end || 1) / Math.max(2, (to - from) / 70);
  const step = [1, 2, 5, 10].map(factor => factor * 10 ** Math.floor(Math.log10(least))).find(each => each >= least);
  return {at: value => from + value / (end || 1) * (to - from),
          ticks: Array.from({length: Math.floor(end / step + 1e-9) + 1}, (_, index) => index * step)};
}

/** @type {(figure: Figure, axis: Axis, top: number, bottom: number, label: function(number): string) => void} */
function drawColumns(figure, axis, top, bottom, label) {
  for (const tick of axis.ticks) {
    const x = axis.at(tick);
    figure.add('line', {x1: x, x2: x, y1: top, y2: bottom, stroke: RULE});
    figure.caption(Math.min(x, figure.width - label(tick).length * LETTER / 2), bottom + 11, label(tick));
  }
}
