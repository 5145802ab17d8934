// One step of an algorithm: who sends to whom, and whose data each rank then holds.

/**
 * @typedef {{begin: number, end: number, mask: number, fresh: boolean}} Block
 * The blocks of each rank after a step. `fresh` ones were written in it.
 * @type {(player: Player, step: number) => Block[][]}
 */
function blocksAfter(player, step) {
  const cuts = Array.from({length: player.ranks}, () => new Set());
  for (const {writes} of player.steps) for (const [rank, begin, end] of writes) cuts[rank].add(begin).add(end);
  const memories = cuts.map(own => {
    const places = [...own].sort((a, b) => a - b);
    return {indices: new Map(places.map((place, index) => [place, index])),
      blocks: places.slice(1).map((end, index) => ({begin: places[index], end, mask: 0, fresh: false}))};
  });
  player.steps.slice(0, step + 1).forEach(({writes}, number) => {
    for (const [rank, begin, end, mask] of writes) {
      const {indices, blocks} = memories[rank];
      for (const block of blocks.slice(indices.get(begin), indices.get(end)))
        Object.assign(block, {mask, fresh: number === step && step > 0});
    }
  });
  return memories.map(({blocks}) => blocks.filter(block => block.mask));
}

/** Joins neighbours that are too thin to tell apart. @type {(blocks: Block[], least: number) => Block[]} */
function joinThin(blocks, least) {
  const joined = [];
  blocks.forEach((block, index) => {
    const last = joined[joined.length - 1];
    const continues = last && last.end === block.begin && last.mask === block.mask && last.fresh === block.fresh;
    if (continues && block.end - blocks[index - 1].begin < 2 * least) last.end = block.end;
    else joined.push({...block});
  });
  return joined;
}

/** @type {(mask: number) => number[]} */
const ranksIn = mask => Array.from({length: 32}, (_, rank) => rank).filter(rank => mask >>> rank & 1);

/**
 * The arrow bows sideways from `middle`, so that those of two directions or phases stay apart.
 * @type {(figure: Figure, path: number[][], margin: number, colour: string, message: number[]) => void}
 */
function drawArrow(figure, [from, middle, to], margin, colour, [sender, receiver, bytes, phase]) {
  const bow = 0.16 + 0.12 * phase;
  const bend = [middle[0] + (to[1] - from[1]) * bow, middle[1] - (to[0] - from[0]) * bow];
  const towardsBend = (point, distance, aside = 0) => {
    const angle = Math.atan2(bend[1] - point[1], bend[0] - point[0]);
    return [point[0] + distance * Math.cos(angle) - aside * Math.sin(angle),
      point[1] + distance * Math.sin(angle) + aside * Math.cos(angle)].map(rounded);
  };
  figure.add('path', {d: `M${towardsBend(from, margin)}Q${bend.map(rounded)} ${towardsBend(to, margin + 5)}`,
    fill: 'none', stroke: colour, 'stroke-width': 1.6, 'data-message': [sender, receiver, bytes]},
  `rank ${sender} sends to rank ${receiver}: ${sizeText(bytes)}`);
  figure.fill(colour,
    `M${towardsBend(to, margin)}L${towardsBend(to, margin + 8, 4)} ${towardsBend(to, margin + 8, -4)}z`);
}

/**
 * The ranks on a circle, or on a product's grid.
 * @type {(figure: Figure, player: Player, step: Step, top: number, size: number, colour: Function) => void}
 */
function drawMessages(figure, {ranks, grid}, step, top, size, colour) {
  const radius = ranks > 16 ? 9 : 13;
  const cell = grid && size / Math.max(grid[1], Math.ceil(ranks / grid[1]));
  const centre = rank => {
    if (grid) return [(rank % grid[1] + 0.5) * cell, top + (Math.floor(rank / grid[1]) + 0.5) * cell];
    const angle = 2 * Math.PI * rank / ranks;
    const reach = size / 2 - radius - 8;
    return [size / 2 + reach * Math.sin(angle), top + size / 2 - reach * Math.cos(angle)];
  };
  // An arrow that skips ranks is drawn towards the circle's centre, or it would seem to pass through them.
  const path = ([sender, receiver]) => {
    const [from, to] = [centre(sender), centre(receiver)];
    const middle = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    if (grid || [1, ranks - 1].includes(Math.abs(sender - receiver))) return [from, middle, to];
    const inward = [size / 2 - middle[0], top + size / 2 - middle[1]];
    const pull = Math.min(1, 0.6 * Math.hypot(to[0] - from[0], to[1] - from[1]) / (Math.hypot(...inward) || 1));
    return [from, middle.map((at, axis) => at + pull * inward[axis]), to];
  };
  for (const message of step.messages)
    drawArrow(figure, path(message), radius + 1, colour(step.phases[message[3]]), message);
  figure.paint();
  for (let rank = 0; rank < ranks; ++rank) {
    const [cx, cy] = centre(rank);
    figure.add('circle', {cx, cy, r: radius, fill: rankColour(rank, ranks)});
    figure.text(cx, cy, String(rank), {'text-anchor': 'middle', fill: inkOn(rankColour(rank, ranks))});
  }
}

const BUFFERS = ['input', 'output', 'scratch'];

/** "the sum of 15 ranks, all but 4" @type {(mask: number, ranks: number) => string} */
function contentText(mask, ranks) {
  const owners = ranksIn(mask);
  if (owners.length === 1) return `the data of rank ${owners[0]}`;
  if (owners.length === ranks) return `the sum of all ${ranks} ranks`;
  const absent = ranksIn(~mask).filter(rank => rank < ranks);
  return `the sum of ${owners.length} ranks: ` +
    (absent.length < owners.length ? `all but ${absent.join(', ')}` : owners.join(', '));
}

/** "output 0 to 1023" @type {(player: Player, rank: number, block: Block) => string} */
function placeText({buffers, in_place: inPlace}, rank, {begin, end}) {
  const kind = [2, 1, 0].find(each => buffers[rank][each][0] <= begin && begin < buffers[rank][each][1]);
  const [name, start] = kind === undefined || inPlace && kind < 2 ? ['offset', 0] :
    [BUFFERS[kind], buffers[rank][kind][0]];
  return `${name} ${distinct([begin - start, end - start - 1]).join(' to ')}`;
}

/** "input at 0, output at 1024" @type {(own: number[][]) => string} */
const offsetsText = own =>
  [0, 1].filter(kind => own[kind][0] < own[kind][1]).map(kind => `${BUFFERS[kind]} at ${own[kind][0]}`).join(', ');

/**
 * One rank's data has its colour. In a sum each rank has its own stripe, so that a missing one leaves a gap, and the
 * sum of all is plain.
 * @type {(figure: Figure, player: Player, blocks: Object[], x: Function, y: Function, height: number) => void}
 */
function drawBlocks(figure, player, blocks, x, y, height) {
  const {ranks} = player;
  const extent = ({begin, end}, at, thickness) => box(x(begin), at, x(end) - x(begin), thickness);
  const plainColour = owners => owners.length === 1 ? rankColour(owners[0], ranks) : owners.length === ranks && GREY;
  for (const block of blocks) {
    const owners = ranksIn(block.mask);
    if (plainColour(owners)) figure.fill(plainColour(owners), extent(block, y(block.rank), height));
    else for (const owner of owners)
      figure.fill(rankColour(owner, ranks), extent(block, y(block.rank) + owner * height / ranks, height / ranks));
  }
  figure.paint({'shape-rendering': 'crispEdges'});
  for (const block of blocks.sort((a, b) => a.fresh - b.fresh)) {
    const {rank, begin, end, mask, fresh} = block;
    const width = x(end) - x(begin);
    figure.add('path', {'d': extent(block, y(rank), height), ...INVISIBLE,
      'stroke': fresh ? INK : PAPER, 'stroke-width': Math.min(fresh ? 2 : 1, width / 5),
      'data-block': [rank, begin, end, mask]},
    `rank ${rank}, ${placeText(player, rank, block)}: ${contentText(mask, ranks)}`);
    const owners = ranksIn(mask);
    const label = owners.length === 1 ? String(owners[0]) : `Σ${owners.length}`;
    const size = [12, 10, 8].find(each => widthOf(label, `${each}px`) + (each > 8 ? 14 : 1) < width);
    if (!size) continue;
    const [middle, centre, half] = [x(begin) + width / 2, y(rank) + height / 2, widthOf(label, `${size}px`) / 2 + 1];
    if (!plainColour(owners)) figure.add('path',
      {'d': box(middle - half, centre - size / 2, 2 * half, size + 1), 'fill': PAPER, 'pointer-events': 'none'});
    figure.text(middle, centre, label,
      {'text-anchor': 'middle', 'font-size': size, 'fill': plainColour(owners) ? inkOn(plainColour(owners)) : INK});
  }
}

/**
 * A row of memory for each rank.
 * @type {(figure: Figure, player: Player, state: Block[][], left: number, top: number) => number} The height.
 */
function drawBuffers(figure, player, state, left, top) {
  const {ranks, buffers, in_place: inPlace} = player;
  const end = largest([1, ...player.steps.map(step => largest(step.writes.map(write => write[2]))),
    ...buffers.flatMap(own => [own[0][1], own[1][1]])]);
  // An input that no step changes says little, so with many ranks it gives most of its width to the sums.
  const inputEnd = largest(buffers.map(own => own[0][1]));
  const isInputWritten = player.steps.slice(1).some(step => step.writes.some(write => write[1] < inputEnd));
  const narrowing = ranks > 4 && player.sums && !inPlace && !isInputWritten ? 0.85 : 0;
  const scale = (figure.width - left - 28) / (end - narrowing * inputEnd);
  const x = place => left + 24 + (Math.min(place, end) - narrowing * Math.min(place, inputEnd)) * scale;
  const height = ranks > 16 ? 20 : ranks > 8 ? 24 : 32;
  const offsetsDiffer = inPlace && distinct(buffers.map(offsetsText)).length > 1;
  const y = rank => top + 24 + rank * (height + (offsetsDiffer ? 32 : inPlace ? 16 : 6));
  const extent = ([from, to], at, thickness) => box(x(from), at, x(to) - x(from), thickness);

  BUFFERS.forEach((name, kind) => {
    const places = buffers.map(own => own[kind]);
    const shown = places.find(([from, to]) => from < Math.min(to, end));
    const caption = inPlace && name !== 'scratch' ? !offsetsDiffer && kind === 0 && offsetsText(buffers[0]) :
      name + (narrowing && kind === 0 ? '*' : '');
    if (shown && caption)
      figure.caption(Math.min(x(shown[0]), figure.width - widthOf(caption)), top + 10, caption, 'start');
    places.forEach((place, rank) => {
      figure.fill(WELL, extent(place, y(rank), height));
      if (inPlace && name === 'input') figure.fill(INK, extent(place, y(rank) - 5, 3));
      if (inPlace && name === 'output') figure.fill(PALETTE[5], extent(place, y(rank) + height + 2, 3));
    });
  });
  figure.paint();
  drawBlocks(figure, player,
    state.flatMap((blocks, rank) => joinThin(blocks, 6 / scale).map(block => ({rank, ...block}))), x, y, height);
  buffers.forEach((own, rank) => {
    figure.caption(left + 17, y(rank) + height / 2, String(rank), 'end');
    if (offsetsDiffer) figure.caption(x(0), y(rank) + height + 14, offsetsText(own), 'start');
  });
  if (narrowing) figure.caption(x(0), y(ranks) + 4, '* drawn to a smaller scale', 'start');
  return y(ranks) - top + (narrowing ? 14 : 0);
}

/**
 * Each rank of the grid, with the tiles of A and B that it has, in their owners' colours.
 * @type {(figure: Figure, player: Player, state: Block[][], left: number, top: number) => number} The height.
 */
function drawTiles(figure, {ranks, grid: [, columns], tiles: [m, n, k]}, state, left, top) {
  const side = Math.min(28, ((figure.width - left) / columns - 24) / (k + n), 160 / Math.max(m, k));
  const width = side * (k + n) + 24;
  const height = Math.max(m, k) * side + 28;
  const fresh = [];
  state.forEach((blocks, rank) => {
    const a = [left + rank % columns * width + 2, top + Math.floor(rank / columns) * height + 18];
    const b = [a[0] + k * side + 5, a[1]];
    figure.caption(a[0], a[1] - 9, width > 130 ? `rank ${rank}: A, B` : String(rank), 'start');
    figure.add('path', {d: box(...a, k * side, m * side) + box(...b, n * side, k * side), fill: WELL,
      'data-tiles': blocks.length}, `rank ${rank} has ${counted(blocks.length, 'tile')} of A and B`);
    for (const block of blocks) {
      const [corner, index, across] = block.begin < m * k ? [a, block.begin, k] : [b, block.begin - m * k, n];
      const inner = side > 6 ? side - 1 : side;
      const outline =
        box(corner[0] + index % across * side, corner[1] + Math.floor(index / across) * side, inner, inner);
      figure.fill(rankColour(ranksIn(block.mask)[0], ranks), outline);
      if (block.fresh) fresh.push(outline);
    }
  });
  figure.paint();
  figure.add('path', {d: fresh.join(''), fill: 'none', stroke: INK, 'stroke-width': side > 6 ? 2 : 0.8});
  return Math.ceil(ranks / columns) * height;
}

/** @type {(player: Player, number: number, subject: string) => void} */
function drawStep(player, number, subject) {
  const step = player.steps[number];
  const figure = new Figure('player', number === 0 ? 'At the start' :
    `Step ${number} of ${player.steps.length - 1}: ${step.phases.join(', ')}`, subject);
  const sizes = step.messages.map(message => message[2]);
  const range = distinct([smallest(sizes), largest(sizes)]).map(sizeText).join(' to ');
  if (player.in_place && !player.grid)
    figure.paragraph('In place: the input and the output share memory. Offsets count elements.');
  figure.paragraph(sizes.length === 0 ? 'No messages' : `${counted(sizes.length, 'arrow')}, each carrying ${range}`);

  const phasesOf = ({messages, phases}) => distinct(messages.map(message => phases[message[3]]));
  const phases = distinct(player.steps.flatMap(phasesOf));
  const colour = phase => player.grid && {'request': GREY, 'extra hop': PALETTE[5]}[phase] || INK;
  const size = player.ranks > 16 ? 360 : player.ranks > 4 ? 280 : 200;
  const beside = figure.width > 760;
  const top = figure.take(beside ? 0 : size);
  drawMessages(figure, player, step, top, Math.min(size, figure.width), colour);
  const drawMemory = player.grid ? drawTiles : drawBuffers;
  const height = drawMemory(figure, player, blocksAfter(player, number), beside ? size + 24 : 0, figure.bottom);
  figure.take(Math.max(height, beside ? size : 0) + 4);

  const outlined = (x, y) =>
    figure.add('path', {d: box(x - 5, y - 5, 10, 10), fill: 'none', stroke: INK, 'stroke-width': 2});
  const line = fill => (x, y) => figure.add('path', {d: box(x - 7, y - 1.5, 14, 3), fill});
  const striped = (x, y) =>
    [0, 1, 3].forEach(i => figure.add('path', {d: box(x - 6, y - 6 + 3 * i, 12, 3), fill: PALETTE[i]}));
  figure.legend([
    {name: 'the colour of the rank that it came from', colour: rankColour(0, player.ranks)},
    ...(player.sums ? [{name: 'Σn: a sum of n ranks, with a stripe for each', mark: striped},
      {name: 'the sum of all ranks', colour: GREY}] : []),
    {name: 'written in this step', mark: outlined},
    ...(player.in_place ? [{name: 'input', mark: line(INK)}, {name: 'output', mark: line(PALETTE[5])}] : []),
    ...(player.grid ? phases.map(name => ({name, mark: line(colour(name))})) : [])]);
}
