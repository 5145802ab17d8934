// What is chosen, and the events that change it.

/**
 * @typedef {Object} Page  What differs between the kinds of report.
 * @property {string[]} titles  The page's title is what they have in common.
 * @property {string[]} sections
 * @property {Choices} choices
 * @property {function(Choice): void} show
 */

/** @type {Report} */
const report = JSON.parse(byId('data').textContent);
/** @type {Page} */
const page = report.tuning ? tuningPage(report.tuning) : report.comparison ? comparisonPage(report.comparison) :
  report.diagnosis ? diagnosisPage(report.diagnosis) : report.training ? trainingPage(report.training.layouts) :
    runPage(report.jobs);
/** @type {{choice: ?Choice, step: number, timer: number, width: number, targets: Object[]}} */
const view = {choice: null, step: 0, timer: 0, width: 0, targets: []};

/** The attribute that lets a click choose a row, job, table, layout or series. @type {(target?: Object) => Object} */
const choiceOf = target => target ? {'data-choice': view.targets.push(target) - 1} : {};

/** Or the reason why there is none. @type {() => Player|string} */
const playerOf = () => view.choice && view.choice.row && view.choice.row.detail ? view.choice.row.detail.player : '';
/** @type {() => number} */
const lastStep = () => typeof playerOf() === 'string' ? 0 : playerOf().steps.length - 1;

function showStep() {
  const player = playerOf();
  const plays = typeof player !== 'string';
  byId('steps').hidden = !player;
  byId('no-player').textContent = plays ? '' : player;
  byId('buttons').hidden = byId('player').hidden = !plays;
  if (!plays) return;
  Object.assign(byId('slider'), {max: lastStep(), value: view.step});
  byId('position').textContent = `${view.step} of ${lastStep()}`;
  // A button that was really disabled would lose the keyboard's focus.
  for (const [id, end] of Object.entries({first: 0, back: 0, next: lastStep(), last: lastStep()}))
    byId(id).setAttribute('aria-disabled', view.step === end);
  drawStep(player, view.step, subjectOf(view.choice));
}

function redraw() {
  if (!view.choice) return;
  Object.assign(view, {targets: [], width: document.body.clientWidth});
  page.choices.setControls(view.choice);
  page.show(view.choice);
  showStep();
}

function writeAddress() {
  byId('bad-address').textContent = '';
  try {
    history.replaceState(null, '', `#${page.choices.address(view.choice, view.step)}`);
  } catch (error) {
    // A notebook's frame has no address of its own.
    if (error.name !== 'SecurityError') throw error;
  }
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const {all} = page.choices;
  const {choice, missing} = page.choices.find(address, all.find(each => each.row && each.row.detail) || all[0]);
  play(false);
  Object.assign(view, {choice, step: 0});
  const step = address.get('step');
  if (step === 'last' && lastStep() > 0) view.step = lastStep();
  else if (/^\d+$/.test(step) && Number(step) <= lastStep()) view.step = Number(step);
  else if (step !== null)
    missing.push(`step=${step} (${lastStep() ? `the last is ${lastStep()}` : 'there is no player'})`);
  const instead = choice && decodeURIComponent(page.choices.address(choice, view.step).replace(/\+/g, ' '));
  byId('bad-address').textContent = missing.length === 0 ? '' : `The address asks for ${missing.join(' and ')}, ` +
    `which this report does not have. It shows ${instead || 'its start'} instead.`;
  redraw();
  if (missing.length > 0) scrollTo(0, 0);
  else if (step !== null) byId('steps').scrollIntoView();
}

/** @type {(candidates: Choice[]) => void} */
function chooseAmong(candidates) {
  const choice = page.choices.nearest(candidates, view.choice);
  if (!choice || choice === view.choice) return;
  play(false);
  Object.assign(view, {choice, step: 0});
  redraw();
  writeAddress();
}

/** @type {(step: number) => void} */
function goTo(step) {
  view.step = Math.max(0, Math.min(lastStep(), step));
  if (view.step === lastStep()) play(false);
  showStep();
  writeAddress();
}

/** @type {(on: boolean) => void} */
function play(on) {
  clearInterval(view.timer);
  if (on && view.step === lastStep()) goTo(0);
  view.timer = on ? setInterval(() => goTo(view.step + 1), 900) : 0;
  byId('play').textContent = on ? 'Pause' : 'Play';
}

/** Works the player if that is in view, and no control needs the key. @type {(event: KeyboardEvent) => void} */
function onKey(event) {
  const button = {ArrowLeft: 'back', ArrowRight: 'next', p: 'play', P: 'play'}[event.key];
  const {top, bottom} = byId('steps').getBoundingClientRect();
  const isInView = byId('buttons').offsetParent && top < innerHeight && bottom > 0;
  const isTaken = event.altKey || event.ctrlKey || event.metaKey ||
    event.target.closest(button === 'play' ? 'select' : 'select, input, .scrolls');
  if (!button || !isInView || isTaken) return;
  event.preventDefault();
  byId(button).click();
}

/** A click or a tap on a figure chooses what is there, and writes out its tip. @type {(event: MouseEvent) => void} */
function onClick({target}) {
  if (!target.ownerSVGElement) return;
  const host = target.ownerSVGElement.parentNode;
  const chosen = view.targets[target.dataset.choice];
  if (chosen) chooseAmong(page.choices.all.filter(choice => Object.values(choice).includes(chosen)));
  const readout = host.querySelector('.readout');
  if (readout) readout.textContent = target.textContent;
}

function startPage() {
  document.title = byId('title').textContent =
    page.titles.length > 0 && commonParts(page.titles).join(', ') || 'Results';
  list(byId('warnings'), report.warnings.map(warning => `warning: ${warning}`));
  list(byId('notes'), report.notes);
  byId('output').textContent = report.output.join('\n');
  for (const id of page.sections) byId(id).hidden = false;
  page.choices.addControls(chooseAmong);

  const actions = {first: () => goTo(0), back: () => goTo(view.step - 1), play: () => play(!view.timer),
    next: () => goTo(view.step + 1), last: () => goTo(lastStep())};
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  byId('slider').oninput = () => goTo(Number(byId('slider').value));
  addEventListener('keydown', onKey);
  addEventListener('click', onClick);
  addEventListener('hashchange', readAddress);
  readAddress();
  // The width also changes when a scroll bar appears.
  new ResizeObserver(() => document.body.clientWidth !== view.width && requestAnimationFrame(redraw))
    .observe(document.body);
}
startPage();
