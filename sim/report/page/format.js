// Axes and tips write quantities as sim/core/units.cpp does for the terminal.

/** To four digits, where an exact half goes to the even digit as in C. @type {(value: number) => number} */
function fourDigits(value) {
  const tie = /^(\d\.\d\d[02468])50+(e.*)/.exec(value.toExponential(30));
  return Number(tie ? tie[1] + tie[2] : value.toPrecision(value < 9999 ? 4 : 12));
}

/** @type {(value: number, step: number, units: string[]) => string} */
function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step * (1 - 5e-5) && unit + 1 < units.length; ++unit) value /= step;
  return `${fourDigits(value)} ${units[unit]}`;
}

/** @type {(bytes: number) => string} */
const sizeText = bytes => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
/** @type {(seconds: number) => string} */
const timeText = seconds => seconds === 0 ? '0 s' : scaled(seconds * 1e9, 1000, ['ns', 'us', 'ms', 's']);
/** @type {(gigabytes: number) => string} */
const rateText = gigabytes => `${Number(gigabytes < 0.1 ? gigabytes.toPrecision(2) : gigabytes.toFixed(2))} GB/s`;
/** @type {(share: number) => string} */
const percentText = share => `${(share * 100).toFixed(1)} %`;
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
/** "time 1.2 ms, range 0.9 to 1.6 ms" @type {(cells: Cells) => string} */
const cellsText = cells => Object.entries(cells).map(cell => cell.join(' ')).join(', ');

/** The parts between commas that all titles have. @type {(titles: string[]) => string[]} */
const commonParts = titles =>
  titles.map(title => title.split(', ')).reduce((a, b) => a.filter(part => b.includes(part)));
