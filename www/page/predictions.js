// The closing screen's guesses. What respondents enter here is not logged.

/** @import { Interview, Prediction, Question } from '../package/interview.js' */
/** @import { Words } from './words.js' */
import { fill, h } from './dom.js';
import { questionField } from './form.js';

/** A long bank would bury the closing screen. */
const MOST_GUESSES = 30;

/** @param {number} share */
const percentOf = (share) => Math.min(Math.max(Math.round(100 * share), 1), 99);

/**
 * @param {Question} question
 * @param {Prediction} prediction
 * @param {Words} words
 * @param {string} name
 */
function guessRow(question, { mean, shares }, words, name) {
  const text = h('span', {}, words.say(question.text));
  const best = shares.indexOf(Math.max(...shares));
  const guess = h('strong', {}, shares.length ? words.labels(question)[best] : `≈ ${Number(mean.toPrecision(3))}`);
  if (!shares.length) return h('div', { class: 'guess summary' }, text, guess);

  const field = questionField(
    { ...question, text: words.phrase('your_answer'), dont_know: false, required: false },
    words,
    name,
    null,
    true,
  );
  const verdict = h('p', { class: 'verdict', role: 'status' });
  field.node.addEventListener('input', () => {
    field.node.querySelectorAll('label').forEach((label, place) => {
      label.style.setProperty('--share', `${100 * shares[place]}%`);
      label.dataset.share = `${percentOf(shares[place])}%`;
    });
    const chosen = (question.codes ?? []).indexOf(/** @type {number} */ (field.read()));
    fill(verdict, words.phrase('chance', { percent: percentOf(shares[chosen]) }));
  });
  return h('details', { class: 'guess' }, h('summary', { class: 'summary' }, text, guess), field.node, verdict);
}

/**
 * The surest guesses come first.
 * @param {Interview} interview
 * @param {Words} words
 */
export function predictionList(interview, words) {
  const [bank, predictions] = [words.survey.question, interview.predictions()];
  const asked = new Set(interview.record().log.map((entry) => entry.question));
  const open = [...bank.keys()].filter((place) => !asked.has(bank[place].id));
  /** @param {number} place */
  const sureness = (place) => Math.max(0, ...predictions[place].shares);
  const shown = [...open].sort((a, b) => sureness(b) - sureness(a)).slice(0, MOST_GUESSES);
  return (
    open.length > 0 &&
    h(
      'section',
      { class: 'predictions', part: 'predictions' },
      h('h2', {}, words.phrase('predictions')),
      h('p', { class: 'hint' }, words.phrase('predictions_hint', { n: bank.length - open.length, total: bank.length })),
      ...shown.map((place) => guessRow(bank[place], predictions[place], words, `p${place}`)),
    )
  );
}
