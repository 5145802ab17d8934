// The figures of training steps.

/** @type {(layouts: StepLayout[]) => void} */
function drawLayouts(layouts) {
  const terms = Object.keys(layouts[0].terms_s);
  const colours = [0, 7, 1, 3, 2, 4, 5].map(index => PALETTE[index]);
  drawSplits('layouts', 'A step, as the mean over the GPUs', [{splits: layouts}], terms, colours);
}

/** Passes take the upper part of a stage's row, and calls the rest. @type {(layout: StepLayout) => void} */
function drawPipeline({time, pipeline: {stages, ticks, bars}}) {
  const figure = new Figure('pipeline', 'The pipeline, by stage');
  const hues = [0, 2, 7, 3, 1];
  const height = Math.min(34, Math.max(14, Math.floor(480 / stages)));
  const top = figure.take(stages * height);
  const left = String(stages - 1).length * LETTER + 14;
  const axis = linearAxis(time, left, figure.width - 8);
  drawColumns(figure, axis, top, top + stages * height, timeText);
  for (let stage = 0; stage < stages; ++stage)
    figure.caption(left - 6, top + (stage + 0.35) * height, String(stage), 'end');
  const labels = [];
  for (const [stage, begin, end, kind, microbatch] of bars) {
    const [x, right] = [begin, end].map(tick => axis.at(tick / ticks * time));
    const [upper, lower] = kind < 3 ? [0, 0.64] : kind === 3 ? [0.66, 0.76] : [0.78, 0.92];
    const width = Math.max(0.6, right - x - (right - x > 3 ? 1 : 0));
    figure.fill(PALETTE[hues[kind]], box(x, top + (stage + upper) * height, width, (lower - upper) * height));
    if (microbatch >= 0 && height >= 20 && width > String(microbatch).length * LETTER + 2)
      labels.push([x + width / 2, top + (stage + 0.32) * height, String(microbatch)]);
  }
  figure.paint({class: 'bars'});
  for (const label of labels) figure.text(...label, {fill: '#fff', 'text-anchor': 'middle'});
  figure.take(26);
  figure.legend(distinct(bars.map(bar => bar[3])).sort()
    .map(kind => ({name: report.training.kinds[kind], colour: PALETTE[hues[kind]]})));
}

/** @type {(layouts: StepLayout[]) => void} */
function showTraining(layouts) {
  byId('training').hidden = false;
  const [{name, time, mfu, memory}] = layouts;
  byId('fastest').textContent = `${layouts.length > 1 ? 'The fastest is ' : ''}${name}: ${timeText(time)} a step` +
    `${mfu === null ? '' : `, at an MFU of ${percentText(mfu)}`}, in about ${sizeText(memory)} a GPU.`;
  drawLayouts(layouts);
  const drawn = layouts.filter(each => each.pipeline);
  offer('choose-layout', drawn.map(each => each.name), view.layout, layout => change({layout}));
  if (drawn.length > 0) drawPipeline(drawn[view.layout]);
}
