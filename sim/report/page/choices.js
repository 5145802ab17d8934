// What a reader can choose, the controls for that, and its address: #size=32MiB&algorithm=ring&step=5.

/**
 * @typedef {{keys: Keys, job?: Job, row?: Row}} Choice  One view. Each kind of page adds its own fields.
 * @typedef {{name: string, values: string[], isNumeric: boolean}} Key  One whose value differs between choices.
 */

/** @type {(choice: Choice, key: string) => string} */
const valueIn = (choice, key) => Object.keys(choice.keys).includes(key) ? choice.keys[key] : '';

/** Enough of a quantity such as 400Gb/s to sort by; NaN for a name. @type {(text: string) => number} */
function magnitudeOf(text) {
  const [, number, prefix, binary, bits] = /^([\d.]+(?:e[+-]?\d+)?) *([kKMGTPnum]?)(i?)(b?)/.exec(text) || [];
  const power = prefix ? 'num KMGTP'.indexOf(prefix.replace('k', 'K')) - 3 : 0;
  return Number(number) * (binary ? 1024 : 1000) ** power / (bits ? 8 : 1);
}

class Choices {
  /** @param {Choice[]} all @param {string[]} [named] Keys that get a list even if their values look like numbers. */
  constructor(all, named = []) {
    this.all = all;
    /** @type {Key[]} */
    this.keys = distinct(all.flatMap(choice => Object.keys(choice.keys))).map(name => {
      const values = distinct(all.map(choice => valueIn(choice, name)));
      const isNumeric = !named.includes(name) && values.every(value => value === '' || magnitudeOf(value) >= 0);
      const order = value => value === '' ? -1 : magnitudeOf(value);
      return {name, isNumeric, values: isNumeric ? values.sort((a, b) => order(a) - order(b)) : values};
    }).filter(key => key.values.length > 1);
    // Any choice can be asked for by its number, but that gets a control only if the keys do not tell them apart.
    if (distinct(all.map(choice => this.address(choice))).length < all.length)
      this.keys.push({name: 'point', isNumeric: true, values: all.map((_, index) => String(index))});
    all.forEach((choice, index) => choice.keys = {...choice.keys, point: String(index)});
  }

  /** @param {Choice} choice @param {number} [step] @return {string} */
  address(choice, step = 0) {
    const entries = this.keys.map(({name}) => [name, valueIn(choice, name)]);
    return new URLSearchParams(step > 0 ? [...entries, ['step', step]] : entries).toString().replace(/%2F/g, '/');
  }

  /**
   * The candidate that is most like `other`: of the same job if any is, and then with the fewest other keys.
   * @param {Choice[]} candidates @param {Choice} other @return {Choice}
   */
  nearest(candidates, other) {
    const distances = candidates.map(choice => (choice.job === other.job ? 0 : this.keys.length) +
      this.keys.filter(({name}) => valueIn(choice, name) !== valueIn(other, name)).length);
    return candidates[distances.indexOf(smallest(distances))];
  }

  /**
   * What an address asks for, but for its step, and which of its parts this report does not have.
   * @param {URLSearchParams} address @param {Choice} usual @return {{choice: Choice, missing: string[]}}
   */
  find(address, usual) {
    const same = (a, b) => a.replace(/ /g, '') === b.replace(/ /g, '');
    const missing = [];
    let candidates = this.all;
    for (const [name, value] of address) {
      if (name === 'step') continue;
      const has = choice => same(valueIn(choice, name), value);
      const isKnown = this.all.some(choice => valueIn(choice, name) !== '');
      if (isKnown && candidates.some(has)) candidates = candidates.filter(has);
      else missing.push(`${name}=${value}${isKnown && this.all.some(has) ? ' with the other values' : ''}`);
    }
    return {choice: this.nearest(candidates, usual), missing};
  }

  /** A slider for each key with numbers, and a list for each other. @param {function(Choice[]): void} choose */
  addControls(choose) {
    for (const {name, values, isNumeric} of this.keys) {
      const label = append(byId('keys'), 'label');
      append(label, 'span', {textContent: name});
      const control = isNumeric ? append(label, 'input', {type: 'range', max: values.length - 1}) :
        append(label, 'select');
      if (isNumeric) append(label, 'output');
      else values.forEach((value, index) => append(control, 'option', {textContent: value || 'not set', value: index}));
      control.name = name;
      control.oninput = control.onchange = () =>
        choose(this.all.filter(choice => valueIn(choice, name) === values[control.value]));
    }
  }

  /** @param {Choice} choice */
  setControls(choice) {
    this.keys.forEach(({name, values, isNumeric}, index) => {
      const [, control, output] = byId('keys').children[index].children;
      control.value = values.indexOf(valueIn(choice, name));
      if (!isNumeric) return;
      output.textContent = valueIn(choice, name) || 'not set';
      control.setAttribute('aria-valuetext', output.textContent);
    });
  }
}
