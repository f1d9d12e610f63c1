/** @import { Entry } from '../package/interview.js' */
/** @import { Words } from './words.js' */

/** Stands for a question that was skipped or never shown. */
const NO_ANSWER = '…';

/**
 * An earlier answer as the respondent would say it, for `{id}` in a later question.
 * @param {string} id
 * @param {Entry[]} log
 * @param {Words} words Without piping, so that a label cannot call for itself.
 * @returns {string | undefined} Nothing if no question has this id.
 */
export function pipedAnswer(id, log, words) {
  const { before, question: bank, after, crowd } = words.survey;
  const question = [...before, ...bank, ...after].find((one) => one.id === id);
  if (!question && !crowd?.open.some((one) => one.id === id)) return undefined;
  const { answer, other } = log.find((entry) => entry.question === id) ?? {};
  if (answer === undefined) return NO_ANSWER;
  if (!question?.codes?.length) return String(answer);
  const { codes } = question;
  const labels = words.labels(question);
  const chosen = /** @type {number[]} */ ([answer].flat());
  const said = chosen.map((code) => (question.other?.includes(code) && other) || labels[codes.indexOf(code)]);
  return new Intl.ListFormat(words.locale).format(new Set(said)) || NO_ANSWER;
}
