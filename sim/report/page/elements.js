// Lists of values, and the page's HTML elements.

/** @type {<T>(items: T[]) => T[]} */
const distinct = items => [...new Set(items)];
/** @type {(numbers: number[]) => number} */
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
/** @type {(numbers: number[]) => number} */
const smallest = numbers => numbers.reduce((a, b) => Math.min(a, b), Infinity);

/** @type {<T>(items: T[], keyOf: function(T): *) => T[][]} */
function grouped(items, keyOf) {
  const groups = new Map(items.map(item => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item)).push(item);
  return [...groups.values()];
}

/** @type {(id: string) => HTMLElement} */
const byId = id => document.getElementById(id);
/** @type {(...ids: string[]) => void} */
const clear = (...ids) => ids.forEach(id => byId(id).replaceChildren());

/** @type {(parent: Element, tag: string, properties?: Object) => HTMLElement} */
const append = (parent, tag, properties = {}) =>
  Object.assign(parent.appendChild(document.createElement(tag)), properties);

/** @type {(parent: Element, texts: string[]) => void} */
function list(parent, texts) {
  parent.replaceChildren();
  for (const textContent of texts) append(parent, 'li', {textContent});
}

/** @type {(host: string, tables: TextTable[]) => void} */
function tabulate(host, tables) {
  clear(host);
  for (const {title, columns, rows} of tables) {
    append(byId(host), 'h3', {textContent: title});
    const table = append(append(byId(host), 'div', {className: 'scrolls', tabIndex: 0}), 'table');
    [columns.map(column => column.title), ...rows].forEach((cells, index) => {
      const row = append(table, 'tr');
      cells.forEach((textContent, column) =>
        append(row, index === 0 ? 'th' : 'td', {textContent, className: columns[column].is_number ? 'number' : ''}));
    });
  }
}
