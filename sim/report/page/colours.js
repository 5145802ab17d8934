// page.css replaces these five in the dark theme.
const PAPER = '#ffffff';
const INK = '#1f2933';
const MUTED = '#5f6b76';
const RULE = '#d9dee3';
const WELL = '#eef1f4';

// For what stands for no single algorithm or rank.
const GREY = '#707b87';
// Seven of Okabe and Ito's colours, which readers with any common colour blindness can tell apart, and a brown.
const PALETTE = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#d9cb2b', '#8c613c'];
const TERM_COLOURS = [1, 3, 0, 5, 2, 7, 4, 6].map(index => PALETTE[index]);

/** @type {(channels: number[]) => string} */
const hexColour = channels => '#' + channels.map(each => Math.round(each).toString(16).padStart(2, '0')).join('');

/** From dark to light as `share` goes from 0 to 1, like viridis. @type {(share: number) => string} */
function ramp(share) {
  const stops = [[96, 40, 130], [59, 92, 159], [33, 145, 140], [94, 201, 98], [243, 221, 37]];
  const low = Math.min(3, Math.floor(share * 4));
  return hexColour(stops[low].map((from, i) => from + (stops[low + 1][i] - from) * (share * 4 - low)));
}

/** @type {(rank: number, ranks: number) => string} */
const rankColour = (rank, ranks) => ranks <= PALETTE.length ? PALETTE[rank] : ramp(rank / (ranks - 1));

/** Whichever reads on that colour. @type {(colour: string) => string} */
function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? 'black' : 'white';
}

/** Each algorithm's place in the palette, which it keeps in every figure of the page. @type {Map<string, number>} */
const styles = new Map();

/** The best known algorithms also keep their places from one report to the next. @type {(names: string[]) => void} */
function assignStyles(names) {
  const usual = new Map([['recursive-doubling', 0], ['ring', 1], ['rabenseifner', 2], ['binomial', 3],
    ['nccl-tree', 4], ['nccl-ring', 5]]);
  for (const name of names) if (usual.has(name)) styles.set(name, usual.get(name));
  const taken = new Set(styles.values());
  let free = 0;
  for (const name of names.filter(each => !usual.has(each))) {
    while (taken.has(free)) ++free;
    styles.set(name, free++);
  }
}

/** Beyond the palette, hues follow one another by the golden angle. @type {(name: ?string) => string} */
function colourOf(name) {
  if (!styles.has(name)) return GREY;
  const index = styles.get(name);
  return PALETTE[index] || hexColour([0, 1, 2].map(third => 140 + 85 * Math.cos(index * 2.4 + third * 2.09)));
}
