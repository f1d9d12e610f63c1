// A study with no pilot: how it will learn in the field, and how many questions it asks.

/** @import { Study } from '../study/study.js' */
import { addressOf } from '../frame/route.js';
import { checkbox, dropZone, field, linkButton, showFault } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { statistics } from '../ui/figures.js';
import { inMinutes } from '../ui/format.js';
import { card, notice, row } from '../ui/layout.js';
import { totalOf } from './chooser.js';

/** @param {boolean} hasCollector */
const stagesOf = (hasCollector) => [
  [
    'It starts at random',
    'The first respondents each get a random few of the questions. Your toplines are sound from the start.',
  ],
  [
    'It learns as they come in',
    hasCollector
      ? 'The collector fits a model to the interviews so far, and fits again as they grow.'
      : 'Drop the records on Results, and the studio offers to fit a model to them.',
  ],
  [
    'It asks what tells most',
    hasCollector
      ? 'A new model goes live only if it predicts better. You can pause that, or go back, under Results.'
      : 'A new model is kept only if it predicts better. Publish again, and each answer guides the next question.',
  ],
];

/**
 * @param {Study} study
 * @param {'length' | 'checks'} key
 * @param {string} label
 * @param {string} hint
 * @param {AbortSignal} signal
 */
function countField(study, key, label, hint, signal) {
  const input = h('input', {
    type: 'number',
    min: 0,
    max: study.overview.bank_questions,
    required: true,
    value: study.overview[key],
  });
  input.oninput = async () => {
    showFault(input, input.validationMessage);
    if (!input.validity.valid) return;
    const saved = await study.edit([{ action: 'set', path: ['adaptive', key], value: input.valueAsNumber }], {
      merge: key,
    });
    if (saved && input.validity.valid) showFault(input, saved.survey.fault?.message);
  };
  const follow = () => {
    if (input !== document.activeElement && !study.overview.fault) input.value = String(study.overview[key]);
  };
  study.on('overview', follow, signal);
  return field(label, input, hint);
}

/**
 * @param {Study} study
 * @param {AbortSignal} signal
 */
export function lengthWithoutPilot(study, signal) {
  const figures = h('div', { class: 'stack' });
  /** @param {boolean} value */
  const setLearning = (value) => study.edit([{ action: 'set', path: ['adaptive', 'learn'], value }]);
  const learning = checkbox(
    'Learn in the field',
    study.overview.learns,
    setLearning,
    'Without this, the questions stay random.',
  );
  const draw = () => {
    const { overview } = study;
    if (overview.fault) return;
    const asked = Math.min(totalOf(overview), overview.bank_questions);
    const models = { none: 'None yet', current: 'Fitted', stale: 'Out of date' };
    const refit = row(linkButton('Refit on the interviews', addressOf('results', 'learning')));
    fill(
      figures,
      statistics([
        { label: 'Bank questions each', value: `${asked} of ${overview.bank_questions}` },
        { label: 'Time', value: overview.minutes === null ? '–' : inMinutes(overview.minutes) },
        { label: 'Model', value: models[overview.model] },
      ]),
      overview.model === 'stale' && notice('warn', h('p', {}, overview.model_note), refit),
    );
    /** @type {HTMLInputElement} */ (learning.querySelector('input')).checked = overview.learns;
  };
  study.on('overview', draw, signal);
  draw();

  const stages = stagesOf(study.overview.has_collector).map(([title, text]) =>
    h('li', {}, h('h3', {}, title), h('p', { class: 'muted' }, text)),
  );
  const addPilot = (/** @type {File[]} */ files) => study.run('Reading the pilot', 'set_pilot', {}, files);
  const hint = 'With a column for each question’s id, you can compare lengths and adapt from the first respondent.';
  return [
    figures,
    card(
      'Questions for each respondent',
      h(
        'div',
        { class: 'tiles' },
        countField(
          study,
          'length',
          'Adaptive questions',
          'Chosen from earlier answers, once there is a model.',
          signal,
        ),
        countField(
          study,
          'checks',
          'Random questions',
          'They make the toplines precise. Half is a good share.',
          signal,
        ),
      ),
    ),
    card('No pilot is needed', h('ol', { class: 'tiles length-stages' }, ...stages), learning),
    dropZone({ label: 'Have earlier answers to these questions? Drop them here', hint }, addPilot),
    h('div', { class: 'row length-next' }, linkButton('Next: publish', addressOf('publish'), { kind: 'primary' })),
  ];
}
