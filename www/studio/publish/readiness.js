// What stands between the study and its respondents.

/** @import { Study } from '../study/study.js' */
import { addressOf } from '../frame/route.js';
import { button, linkButton } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { counted, sentence } from '../ui/format.js';
import { notice } from '../ui/layout.js';

/**
 * @param {import('../ui/layout.js').Tone} tone
 * @param {string} title
 * @param {string} text
 * @param {import('../ui/dom.js').Child} [action]
 */
const line = (tone, title, text, action) =>
  notice(tone, h('div', { class: 'row readiness' }, h('p', { class: 'grow' }, h('b', {}, title), '\n', text), action));

/** @param {Study} study */
function modelLine(study) {
  const { model, model_note, pilot, bank_questions } = study.overview;
  const fit = button('Fit the model', () => study.run('Fitting the model', 'fit'), { kind: 'primary' });
  if (model === 'stale') return line('warn', 'The model no longer matches the questions', model_note ?? '', fit);
  const text = 'Fit a model to the pilot first, or respondents will get their questions at random.';
  return model === 'none' && pilot && bank_questions > 0 && line('warn', 'The survey is not adaptive yet', text, fit);
}

/** @param {Study} study */
function unfinishedLine({ warnings }) {
  const unfinished = warnings.filter(({ subject }) => typeof subject === 'object' && 'questions' in subject);
  const text = unfinished.map((warning) => `${sentence(warning.text)}.`).join('\n');
  return text && line('warn', 'Some questions are unfinished', text, linkButton('Edit them', addressOf('edit')));
}

/** @param {Study} study */
export function readiness(study) {
  const { fault, model, pilot, unconfirmed, bank_questions, length, checks, minutes } = study.overview;
  if (fault) {
    const mend = fault.path[0] !== 'endpoint' && linkButton('Mend it', addressOf('edit'));
    return line('warn', 'The survey has an error', fault.message, mend);
  }
  if (unconfirmed.length) {
    const text = `The order of the answers is a guess for ${counted(unconfirmed.length, 'question')}.`;
    return line(
      'warn',
      'Some columns need a look',
      text,
      linkButton('Check them', addressOf(pilot ? 'columns' : 'edit')),
    );
  }
  const todo = [modelLine(study), unfinishedLine(study)].filter(Boolean);
  if (todo.length) return h('div', { class: 'stack' }, ...todo);
  const how = model !== 'current' ? 'all at random' : checks > 0 ? `${checks} of them at random` : 'all adaptively';
  const asked = `${Math.min(length + checks, bank_questions)} of the bank’s ${counted(bank_questions, 'question')}`;
  const sentences = [
    bank_questions > 0 && `Each respondent gets ${asked}, ${how}.`,
    minutes && `An interview takes about ${counted(Math.max(1, Math.round(minutes)), 'minute')}.`,
  ];
  return line('good', 'The survey is ready', sentences.filter(Boolean).join(' '));
}
