// Runs after a report's own script. It uses the controls as a reader would, and writes down what is then drawn.
{
  const all = selector => [...document.querySelectorAll(selector)];
  const element = id => document.getElementById(id);
  const numbers = name => all(`[data-${name}]`).map(each => each.dataset[name].split(',').map(Number));
  const press = key => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
  const widths = selector => all(selector).map(each => each.getBBox().width);
  const position = () => Number(element('slider').value);

  const seen = {
    title: element('title').textContent,
    text: document.body.innerText,
    curves: all('#time [data-curve]').map(curve => ({
      name: curve.dataset.curve, points: Array.from(curve.points, ({x, y}) => [x, y])})),
    crossovers: all('#time [data-crossover]').map(line => Number(line.dataset.crossover)),
    winners: all('[data-winner]').map(each => each.dataset.winner),
    terms: all('#split [data-term]').map(each => [each.dataset.term, each.getBBox().width]),
    sent: widths('[data-load=sent]'),
    traffic: numbers('traffic'),
    path: all('#timeline .path').map(path => path.points.length / 2),
    steps: [],
  };

  const compared = () => all('#compared-time [data-curve]').map(curve => Array.from(curve.points, ({y}) => y));
  if (element('comparison').offsetParent) {
    seen.dots = all('[data-series]').length;
    seen.compared = [compared()];
    all('[data-series="1"]')[0].dispatchEvent(new MouseEvent('click', {bubbles: true}));
    seen.compared.push(compared());
    seen.slow = all('#slow tr').slice(1).map(row => [...row.cells].map(cell => cell.textContent));
  }

  seen.microbatches = all('#pipeline text[fill="#fff"]').map(text => text.textContent);

  if (element('buttons').offsetParent) {
    for (let more = true; more; press('ArrowRight')) {
      seen.steps.push({messages: numbers('message'), blocks: numbers('block'), tiles: numbers('tiles').flat()});
      more = !element('next').disabled;
    }
    const click = id => () => element(id).click();
    seen.positions = [() => press('Home'), click('next'), click('next'), () => press('ArrowLeft'), click('last'),
      click('back'), click('first'), () => press('End')].map(action => (action(), position()));
  }

  document.body.style.width = '368px';  // what a window of 400 pixels leaves
  dispatchEvent(new Event('resize'));
  seen.widest = Math.max(...all('svg').map(svg => svg.getBoundingClientRect().width));
  seen.broken = all('svg').filter(svg => /NaN|undefined|Infinity/.test(svg.outerHTML)).map(svg => svg.parentNode.id);
  seen.requests = performance.getEntriesByType('resource').map(entry => entry.name);
  document.body.textContent = `SEEN:${encodeURIComponent(JSON.stringify(seen))}:SEEN`;
}
