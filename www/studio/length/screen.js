/** @import { Overview } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
import { addressOf } from '../frame/route.js';
import { button, linkButton } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { emptyState, page } from '../ui/layout.js';
import { PilotLength } from './with-pilot.js';
import { lengthWithoutPilot } from './without-pilot.js';

const HEAD = { title: 'Length', lead: 'Choose how much to ask of each respondent. The model fills in the rest.' };

/**
 * What must be done before a length can be chosen.
 * @param {Overview} overview
 */
function obstacleOf({ fault, bank_questions, unconfirmed }) {
  const toEdit = linkButton('Go to Edit', addressOf('edit'), { kind: 'primary' });
  if (fault) return emptyState({ icon: 'warning', title: 'The survey has an error', text: fault.message }, toEdit);
  if (bank_questions < 2) {
    const text =
      'Everyone is asked every question. To ask each person only a few, put two or more in the question bank.';
    return emptyState(
      { icon: 'list', title: 'There is nothing to shorten', text },
      toEdit,
      linkButton('Next: publish', addressOf('publish')),
    );
  }
  if (!unconfirmed.length) return undefined;
  const text = `The order of the answers to ${counted(unconfirmed.length, 'question')} is a guess. A model needs it to be right.`;
  const toColumns = linkButton('Check the columns', addressOf('columns'), { kind: 'primary' });
  return emptyState({ icon: 'columns', title: 'Confirm the order of some answers', text }, toColumns);
}

/**
 * @param {Study} study
 * @param {AbortSignal} signal
 */
function content(study, signal) {
  const obstacle = obstacleOf(study.overview);
  if (obstacle) return page(HEAD, h('div', { class: 'card' }, obstacle));
  if (!study.overview.pilot) return page(HEAD, ...lengthWithoutPilot(study, signal));
  const length = new PilotLength(study, signal);
  const report = button(
    'Design report',
    () => study.run('Writing the design report', 'design_report', length.request),
    { icon: 'download' },
  );
  return page({ ...HEAD, actions: [report] }, ...length.nodes);
}

/** @type {import('../frame/screen.js').Screen} */
export async function lengthScreen({ study, signal }) {
  // The overview lags the last edit.
  await study.call('overview');
  await study.refresh();
  const node = h('div');
  let life = new AbortController();
  let drawnFor = '';
  const draw = () => {
    const { pilot, fault, unconfirmed } = study.overview;
    // An error in a field of this screen is shown at that field.
    const situation = String([pilot, unconfirmed.length, Boolean(fault) && fault?.path[0] !== 'adaptive']);
    if (situation === drawnFor || (drawnFor && fault?.path[0] === 'adaptive')) return;
    drawnFor = situation;
    life.abort();
    life = new AbortController();
    fill(node, content(study, AbortSignal.any([signal, life.signal])));
  };
  study.on('overview', draw, signal);
  draw();
  return node;
}
