// The closing screen's guesses. What respondents enter here is not logged.

/** @import { Interview, Prediction, Question } from '../../package/interview.js' */
/** @import { questionField } from '../fields.js' */
/** @import { Words } from '../words.js' */
import { fill, h } from '../dom.js';

/** A long bank would bury the closing screen. */
const MOST_GUESSES = 30;

/** @param {number} share */
const percentOf = (share) => Math.min(Math.max(Math.round(100 * share), 1), 99);

/**
 * @param {Question} question
 * @param {Prediction} prediction
 * @param {Words} words
 * @param {string} name
 * @param {typeof questionField} makeField
 */
function guessRow(question, { mean, shares }, words, name, makeField) {
  const text = h('span', {}, [question.grid?.text, question.text].map((part) => words.say(part)).join(' '));
  const best = shares.indexOf(Math.max(...shares));
  const guess = h('strong', {}, shares.length ? words.labels(question)[best] : `≈ ${Number(mean.toPrecision(3))}`);
  if (!shares.length) return h('div', { class: 'guess summary' }, text, guess);

  const { codes = [] } = question;
  const plain = { dont_know: false, opt_outs: [], other: [], required: false, image: undefined };
  const field = makeField({ ...question, ...plain, text: words.phrase('your_answer') }, words, name, null, true);
  const verdict = h('p', { class: 'verdict', role: 'status' });
  field.node.addEventListener('input', () => {
    field.node.querySelectorAll('label.option').forEach((option, place) => {
      const label = /** @type {HTMLElement} */ (option);
      label.style.setProperty('--share', `${100 * shares[place]}%`);
      label.dataset.share = `${percentOf(shares[place])}%`;
    });
    const chosen = codes.indexOf(/** @type {number} */ (field.control.read()));
    fill(verdict, words.phrase('chance', { percent: percentOf(shares[chosen]) }));
  });
  return h('details', { class: 'guess' }, h('summary', { class: 'summary' }, text, guess), field.node, verdict);
}

/**
 * The surest guesses come first.
 * @param {Interview} interview
 * @param {Words} words
 * @param {typeof questionField} makeField Importing it would copy every control into this download.
 */
export function predictionList(interview, words, makeField) {
  const bank = words.survey.question;
  const predictions = interview.predictions();
  const asked = new Set(interview.record().log.map((entry) => entry.question));
  const answered = predictions.filter((prediction) => prediction.answered).length;
  // A follow-up may not apply to this respondent, and a list or a ranking has no one likeliest answer.
  /** @param {Question} question */
  const isPredictable = ({ id, type, show_if }) =>
    !asked.has(id) && !show_if && !['multiple', 'ranking'].includes(type);
  const open = [...bank.keys()].filter((place) => isPredictable(bank[place]));
  /** @param {number} place */
  const sureness = (place) => Math.max(0, ...predictions[place].shares);
  const shown = [...open].sort((a, b) => sureness(b) - sureness(a)).slice(0, MOST_GUESSES);
  return (
    open.length > 0 &&
    h(
      'section',
      { class: 'predictions', part: 'predictions' },
      h('h2', {}, words.phrase('predictions')),
      h('p', { class: 'hint' }, words.phrase('predictions_hint', { n: answered, total: bank.length })),
      ...shown.map((place) => guessRow(bank[place], predictions[place], words, `p${place}`, makeField)),
    )
  );
}
