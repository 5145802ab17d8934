// Figures carry all their own styling, so that each can be saved as an SVG file.

const FONT = 'system-ui, sans-serif';
// For a shape that is only there to be clicked.
const INVISIBLE = {'fill': 'none', 'pointer-events': 'all'};
const ruler = document.createElement('canvas').getContext('2d');

/** @type {(value: number) => number} */
const rounded = value => Math.round(value * 10) / 10;

/** @type {(text: string, font?: string) => number} */
function widthOf(text, font = '12px') {
  ruler.font = `${font} ${FONT}`;
  return ruler.measureText(text).width;
}

/** Breaks at spaces, or within a long word. @type {(text: string, width: number, font?: string) => string[]} */
function linesOf(text, width, font) {
  const fits = line => widthOf(line.trimEnd(), font) <= width;
  const lines = [''];
  for (const piece of text.split(/(?<= )/).flatMap(word => fits(word) ? [word] : [...word])) {
    if (!fits(lines[lines.length - 1] + piece)) lines.push('');
    lines[lines.length - 1] += piece;
  }
  return lines;
}

/** Appends an SVG element. @type {(parent: Node, tag: string, attributes: Object, tip?: string) => SVGElement} */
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

/** @type {(host: HTMLElement) => void} */
function saveFigure(host) {
  const picture = host.querySelector('svg').cloneNode(true);
  for (const cursor of picture.querySelectorAll('.cursor')) cursor.remove();
  const text = new XMLSerializer().serializeToString(picture);
  const link = Object.assign(document.createElement('a'),
    {href: URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'})), download: `${host.id}.svg`});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** Lists a figure's tips, for those who cannot point at its parts. @type {(host: HTMLElement) => void} */
function listValues(host) {
  const tips = [...host.querySelectorAll('title')];
  host.querySelector('details').hidden = tips.length === 0;
  list(host.querySelector('ul'), host.querySelector('details').open ? distinct(tips.map(tip => tip.textContent)) : []);
}

/** What stays below a figure while it is redrawn, and so keeps the focus. @type {(host: HTMLElement) => void} */
function addTools(host) {
  shape(host, 'svg', {});
  append(host, 'p', {className: 'readout'});
  const tools = append(host, 'div', {className: 'tools'});
  append(tools, 'button', {textContent: 'Save as SVG', onclick: () => saveFigure(host)});
  const values = append(tools, 'details', {ontoggle: () => listValues(host)});
  append(values, 'summary', {textContent: 'Values'});
  append(values, 'ul', {className: 'scrolls', tabIndex: 0});
}

/** An SVG picture that fills the width of its host, and grows downwards. */
class Figure {
  /** @param {string} id Of the host. @param {string} title @param {string} [subject] What it is a picture of. */
  constructor(id, title, subject = '') {
    const host = byId(id);
    this.width = Math.max(280, host.clientWidth);
    this.svg = shape(document.createDocumentFragment(), 'svg', {
      'role': 'img', 'aria-label': title, 'width': this.width, 'font-family': FONT, 'font-size': 12, 'fill': INK});
    if (!host.firstChild) addTools(host);
    host.firstChild.replaceWith(this.svg);
    host.querySelector('.readout').textContent = '';
    queueMicrotask(() => host.firstChild && listValues(host));
    this.bottom = 0;
    this.outlines = new Map();
    this.add('rect', {width: '100%', height: '100%', fill: PAPER});
    for (const line of linesOf(title, this.width, '600 14px'))
      this.text(0, this.take(20) + 11, line, {'font-size': 14, 'font-weight': 600});
    if (subject) this.paragraph(subject);
    this.take(6);
  }

  /** Reserves more height. @param {number} height @return {number} Where it begins. */
  take(height) {
    this.bottom += height;
    this.svg.setAttribute('height', Math.ceil(this.bottom));
    this.svg.setAttribute('viewBox', `0 0 ${this.width} ${Math.ceil(this.bottom)}`);
    return this.bottom - height;
  }

  /** @param {string} tag @param {Object} attributes @param {string} [tip] */
  add(tag, attributes, tip) {
    return shape(this.svg, tag, attributes, tip);
  }

  /** Centred on y. @param {number} x @param {number} y @param {string} text @param {Object} [attributes] */
  text(x, y, text, attributes = {}) {
    this.add('text', {x, y: y + 4, 'pointer-events': 'none', ...attributes}).textContent = text;
  }

  /** @param {number} x @param {number} y @param {string} text @param {string} [anchor] */
  caption(x, y, text, anchor = 'middle') {
    this.text(x, y, text, {fill: MUTED, 'text-anchor': anchor});
  }

  /** Lines of its own, as many as it needs. @param {string} text @param {Object} [attributes] */
  paragraph(text, attributes = {fill: MUTED}) {
    for (const line of linesOf(text, this.width, `${attributes['font-weight'] || 400} 12px`))
      this.text(0, this.take(17) + 8, line, attributes);
  }

  /**
   * How wide a column of these labels is at the left of bars. It is 0 if they must go above the bars instead.
   * @param {string[]} labels
   */
  labelColumn(labels) {
    const width = largest(labels.map(label => widthOf(label, '600 12px'))) + 12;
    return width > this.width * 0.36 ? 0 : width;
  }

  /**
   * Reserves a row for a bar, with its label.
   * @param {string} label @param {number} left From labelColumn(). @param {number} height @param {boolean} [isChosen]
   * @return {number} Where the bar's top is.
   */
  labelledRow(label, left, height, isChosen = false) {
    const look = isChosen ? {'font-weight': 600} : {};
    if (left === 0) this.paragraph(label, look);
    else this.text(left - 8, this.bottom + height / 2, label, {'text-anchor': 'end', ...look});
    return this.take(height + 4);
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

  /** @param {{name: string, colour?: string, mark?: function(number, number): void}[]} entries */
  legend(entries) {
    let x = Infinity;
    let y = 0;
    for (const {name, colour, mark} of entries) {
      const width = 19 + widthOf(name);
      if (x + width > this.width) [x, y] = [0, this.take(19) + 9];
      if (mark) mark(x + 7, y);
      else this.add('rect', {x: x + 1, y: y - 6, width: 12, height: 12, rx: 2, fill: colour});
      linesOf(name, this.width - 19).forEach((line, index) => this.text(x + 19, index ? this.take(16) + 6 : y, line));
      x += width + 16;
    }
  }
}
