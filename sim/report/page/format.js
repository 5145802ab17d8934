/** @type {(value: number, step: number, units: string[]) => string} */
function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step * 0.9995 && unit + 1 < units.length; ++unit) value /= step;
  return `${Number(value.toPrecision(value < 1000 ? 3 : 4))} ${units[unit]}`;
}

/** @type {(bytes: number) => string} */
const sizeText = bytes => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB']);
/** @type {(seconds: number) => string} */
const timeText = seconds => seconds === 0 ? '0' : scaled(seconds * 1e9, 1000, ['ns', 'µs', 'ms', 's']);
/** @type {(gigabytes: number) => string} */
const rateText = gigabytes => scaled(gigabytes * 1e9, 1000, ['B/s', 'kB/s', 'MB/s', 'GB/s', 'TB/s']);
/** @type {(share: number) => string} */
const percentText = share => `${Number((share * 100).toPrecision(share < 0.1 ? 2 : 3))} %`;
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
