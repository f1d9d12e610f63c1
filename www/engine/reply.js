/** @import { Answer, DontKnow, Entry, Question, Reply } from '../package/interview.js' */

/** @type {DontKnow} */
export const DONT_KNOW = Object.freeze({ status: 'dont_know' });

/** @param {Question} question */
export const textLimit = (question) => question.max_length ?? 2000;

/** @param {Question} question */
export const rangeOf = (question) => [question.min ?? -1e15, question.max ?? 1e15];

/**
 * Half of a surrogate pair is not valid in JSON, nor a NUL in PostgreSQL, and either would get a record refused.
 * @param {string} text
 */
export const wellFormed = (text) => text.replace(/[\p{Cs}\0]/gu, '\ufffd');

/**
 * @param {Question} question
 * @param {unknown} answer
 * @returns {answer is Answer}
 */
function offers(question, answer) {
  const { type, codes = [] } = question;
  if (type === 'single') return codes.includes(/** @type {number} */ (answer));
  if (type === 'text') return typeof answer === 'string' && [...answer].length <= textLimit(question);
  if (type === 'multiple') {
    return (
      Array.isArray(answer) && answer.every((code, place) => codes.includes(code) && answer.indexOf(code) === place)
    );
  }
  const [low, high] = rangeOf(question);
  return typeof answer === 'number' && answer >= low && answer <= high;
}

/**
 * Writes a reply into its entry, or throws and leaves the entry as it was.
 * @param {Entry} entry
 * @param {Question} question
 * @param {Reply} reply
 */
export function enterReply(entry, question, reply) {
  if (reply === null) {
    if (question.required) throw new RangeError(`Question "${question.id}" is required, so it cannot be skipped.`);
    entry.status = 'skipped';
  } else if (typeof reply === 'object' && 'status' in reply && reply.status === DONT_KNOW.status) {
    if (!question.dont_know) throw new RangeError(`Question "${question.id}" does not offer "Don't know".`);
    entry.status = 'dont_know';
  } else if (offers(question, reply)) {
    entry.status = 'answered';
    entry.answer = typeof reply === 'number' ? reply : typeof reply === 'string' ? wellFormed(reply) : [...reply];
  } else {
    throw new RangeError(`Question "${question.id}" does not offer the answer ${JSON.stringify(reply)?.slice(0, 40)}.`);
  }
}

/**
 * @param {Entry} entry
 * @returns {Reply}
 */
export const replyOf = (entry) => (entry.status === 'dont_know' ? DONT_KNOW : (entry.answer ?? null));
