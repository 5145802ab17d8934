// The page of training steps.

/** Passes take the upper part of a stage's row, and calls the rest. @type {(layout: StepLayout) => void} */
function drawPipeline({name, title, time, pipeline: {stages, ticks, bars}}) {
  const figure = new Figure('pipeline', 'The pipeline, by stage', `${name}: ${title}`);
  const hues = [0, 2, 7, 3, 1];
  const height = Math.min(34, Math.max(14, Math.floor(480 / stages)));
  const top = figure.take(stages * height);
  const left = widthOf(String(stages - 1)) + 14;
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
    if (microbatch >= 0 && height >= 20 && width > widthOf(String(microbatch)) + 2)
      labels.push([x + width / 2, top + (stage + 0.32) * height, String(microbatch)]);
  }
  figure.paint({class: 'bars'});
  for (const label of labels) figure.text(...label, {'fill': 'white', 'text-anchor': 'middle', 'class': 'microbatch'});
  figure.take(26);
  figure.legend(distinct(bars.map(bar => bar[3])).sort()
    .map(kind => ({name: report.training.kinds[kind], colour: PALETTE[hues[kind]]})));
}

/** @type {(layouts: StepLayout[]) => Page} */
function trainingPage(layouts) {
  const titles = layouts.map(layout => layout.title);
  const describe = layout => `${layout.name}: ${cellsText(layout.cells)}.`;
  byId('fastest').textContent = (layouts.length > 1 ? 'The fastest is ' : '') + describe(layouts[0]);
  return {
    titles,
    sections: ['training'],
    choices: new Choices(layouts.map(layout => ({keys: layout.keys, layout}))),
    show({layout}) {
      const splits = layouts.map(each => ({...each, target: each, isChosen: each === layout,
        text: each.cells.time + (each.fastest && layouts.length > 1 ? ' *' : '')}));
      drawSplits('layouts', 'A step, as the mean over the GPUs', commonParts(titles).join(', '), [{splits}],
        Object.keys(layout.terms_s), [0, 7, 1, 3, 2, 4, 5].map(index => PALETTE[index]));
      byId('layout').textContent = layouts.length === 1 ? '' :
        describe(layout) + (layout.pipeline ? '' : ' To see its pipeline, run it alone.');
      if (layout.pipeline) drawPipeline(layout);
      else clear('pipeline');
    },
  };
}
