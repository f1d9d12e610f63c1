// Learning in the field: a collector's versions, or for a static site the step to take by hand.

/** @import { Field } from './live.js' */
import { addressOf } from '../frame/route.js';
import { button, checkbox, linkButton } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { dataTable } from '../ui/figures.js';
import { counted, dateAndTime, percent, sentence, whole } from '../ui/format.js';
import { badge, card, notice, row } from '../ui/layout.js';
import { noticePanel } from '../ui/notices.js';
import { toast } from '../ui/toast.js';
import { askCollector } from './live.js';
import { noInterviews } from './records.js';

/**
 * @typedef {{ interviews: number, checks: number, gain: number | null }} Gain The gain is the fall in squared error.
 * @typedef {{ number: number, version: string, time: string, origin: string, live: boolean, learned: Gain | null }} Publication
 * @typedef {object} Learning What the collector's `versions` route says.
 * @property {boolean} learn
 * @property {boolean} paused
 * @property {boolean} refitting
 * @property {(Gain & { verdict: 'better' | 'no_better' | 'too_few', time: string }) | null} last_refit
 * @property {number | null} next_refit_in
 * @property {Publication[]} versions The newest first.
 */

/** @type {{ [origin: string]: string }} */
const ORIGINS = { folder: 'From the folder', studio: 'Published here', learned: 'Learned', restored: 'Gone back to' };
const VERDICTS = {
  better: 'predicted better, and went live',
  no_better: 'predicted no better, and was dropped',
  too_few: 'had too few checks to judge by',
};

/** @type {WeakMap<object, number>} By study, the number of interviews that it last learned from in this tab. */
const triedOn = new WeakMap();

/**
 * @param {Field} field
 * @param {HTMLElement} place Shows what came of it.
 */
async function learnNow({ study, fieldwork }, place) {
  const outcome = await study.run('Learning from the interviews', 'learn');
  triedOn.set(study, fieldwork.interviews);
  const lines = outcome.notices.map(({ text }) => h('p', {}, sentence(text)));
  const publish = row(linkButton('Publish the better version', addressOf('publish'), { kind: 'primary' }));
  const verdict = outcome.reply.is_improved
    ? notice('good', h('b', {}, 'The new model predicts better.'), ...lines, publish)
    : notice('neutral', h('b', {}, 'The survey stays as it is.'), ...lines);
  verdict.tabIndex = -1;
  fill(place, verdict);
  verdict.focus();
}

/**
 * Where no collector will do it, offers the learning step once there are new interviews.
 * @param {Field} field
 */
export function learningOffer(field) {
  const { study } = field;
  const node = h('div');
  const draw = () => {
    const { interviews, rehearsed } = field.fieldwork;
    const isDue = study.overview.learns && !field.isCollecting && interviews > rehearsed;
    if (isDue && triedOn.get(study) === interviews) return;
    const text = `The survey can learn from these ${counted(interviews, 'interview')} which questions tell most. It changes only if it then predicts better.`;
    fill(node, isDue && notice('info', h('p', {}, text), row(button('Learn from them', () => learnNow(field, node)))));
  };
  field.onChange(draw);
  draw();
  return node;
}

/** @param {Learning} learning */
function stateOf({ learn, paused, refitting, last_refit, next_refit_in }) {
  if (!learn) return [badge('neutral', 'Off'), h('span', {}, 'The model changes only when you refit it.')];
  if (paused) return [badge('warn', 'Paused'), h('span', {}, 'The live version stays until you resume.')];
  const last =
    last_refit && `The last refit, on ${counted(last_refit.interviews, 'interview')}, ${VERDICTS[last_refit.verdict]}.`;
  const next = refitting
    ? 'A refit is running.'
    : next_refit_in
      ? `A refit comes after ${whole(next_refit_in)} more interviews.`
      : '';
  return [badge('good', 'Learning'), h('span', {}, [last, next].filter(Boolean).join(' '))];
}

/** @param {Field} field */
async function versionCards(field) {
  const { study } = field;
  const state = h('div', { class: 'row grow learning-state' });
  const table = h('div', { class: 'learning-versions' });
  const toggle = button('', async () => draw(await askCollector('learning/paused', 'PUT', !known.paused)));
  /** @type {Learning} */
  let known = await askCollector('versions');
  let drawn = '';

  /** @param {Publication} publication */
  async function goBack({ number, origin }) {
    let isModelOnly = origin === 'learned';
    const text = `New respondents get it at once. Interviews so far keep their own version.${known.learn ? ' Learning is paused.' : ''}`;
    const onAccept = async () =>
      draw(await askCollector(`versions/${number}/restore?model_only=${isModelOnly}`, 'POST'));
    const isAccepted = await dialog(
      { title: `Go back to version ${number}?`, accept: 'Go back', onAccept },
      h('p', {}, text),
      checkbox(
        'Only its model',
        isModelOnly,
        (isOn) => (isModelOnly = isOn),
        'Without this, its questions replace yours too, and answers to any that you have changed since are reported apart.',
      ),
    );
    if (!isAccepted) return;
    toast(`Went back to version ${number}.`);
    await study.refresh();
  }

  /** @param {Publication} publication */
  function rowOf(publication) {
    const { number, version, time, origin, live, learned } = publication;
    const gain = origin === 'learned' ? learned?.gain : undefined;
    const back = button('Go back', () => goBack(publication), { kind: 'quiet', icon: 'undo' });
    back.ariaLabel = `Go back to version ${number}`;
    return [
      h('b', { title: version }, String(number)),
      dateAndTime(Date.parse(time)),
      ORIGINS[origin] ?? origin,
      learned ? whole(learned.interviews) : '–',
      gain == null ? '–' : badge('good', `${percent(gain, 1)} less error`),
      live ? badge('info', 'Live') : back,
    ];
  }

  /** @param {Learning} learning */
  function draw(learning) {
    known = learning;
    fill(state, ...stateOf(learning));
    fill(toggle, learning.paused ? 'Resume' : 'Pause').hidden = !learning.learn;
    if (JSON.stringify(learning.versions) === drawn) return;
    drawn = JSON.stringify(learning.versions);
    const headings = ['Version', 'Since', 'How', { number: 'Learned from' }, { number: 'Gain' }, { number: 'State' }];
    fill(table, dataTable('Versions', headings, learning.versions.map(rowOf)));
  }

  field.onReading(async () => draw(await askCollector('versions')));
  draw(known);
  const hint = h(
    'p',
    { class: 'hint' },
    'A gain is the fall in squared error on random questions that the refit did not see, against the version before.',
  );
  return [card('Learning in the field', row(state, toggle)), card('Versions', table, hint)];
}

/** @param {Field} field */
function byHandCard(field) {
  const { study } = field;
  const outcome = h('div');
  const refit = async () => {
    const fitted = await study.run('Fitting the model', 'fit', { field: Boolean(study.overview.pilot) });
    const next = row(linkButton('Publish it', addressOf('publish'), { kind: 'primary' }));
    fill(
      outcome,
      notice('good', h('b', {}, 'The model is refitted.'), noticePanel(fitted.notices, 'About the fit'), next),
    );
  };
  const text =
    'Learning fits a model to the interviews, and keeps it only if it predicts their random questions better. Interviews so far keep their own version.';
  const isStale = study.overview.model === 'stale';
  const learn = !isStale && button('Learn from the interviews', () => learnNow(field, outcome), { kind: 'primary' });
  return card(
    'Improve the model now',
    h('p', { class: 'muted' }, text),
    row(learn, button('Refit in any case', refit)),
    outcome,
  );
}

/** @param {Field} field */
export async function learningPart(field) {
  const byHand = byHandCard(field);
  const empty = h('div');
  const draw = () => {
    byHand.hidden = !field.fieldwork.interviews;
    const text = 'Once there are interviews, the survey can learn from them which questions tell most.';
    fill(empty, byHand.hidden && !field.isCollecting && noInterviews(field, text));
  };
  field.onChange(draw);
  draw();
  return [...(field.isCollecting ? await versionCards(field) : []), byHand, empty];
}
