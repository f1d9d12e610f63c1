// Replies as callers spell them, and as the engine does. The engine decides whether a question takes one.

/** @import { Answer, DontKnow, Entry, Question, Reply } from '../package/interview.js' */

/** @type {DontKnow} */
export const DONT_KNOW = Object.freeze({ status: 'dont_know' });

/**
 * What a text box lets a respondent type. Versions of format 1 leave the default out.
 * @param {Question} question
 */
export const textLimit = (question) => question.max_length ?? 2000;

/**
 * What a number box tells a respondent to keep within.
 * @param {Question} question
 */
export const rangeOf = (question) => [question.min ?? -1e15, question.max ?? 1e15];

/**
 * Half of a surrogate pair is not valid in JSON, nor a NUL in PostgreSQL, and either would get a record refused.
 * @param {string} text
 */
export const wellFormed = (text) => text.replace(/[\p{Cs}\0]/gu, '\ufffd');

/**
 * @param {Reply} reply
 * @returns {Pick<Entry, 'status' | 'answer' | 'other' | 'opt_out'>}
 */
export function toEngine(reply) {
  if (reply === null) return { status: 'skipped' };
  if (typeof reply === 'string') return { status: 'answered', answer: wellFormed(reply) };
  if (typeof reply !== 'object' || Array.isArray(reply)) return { status: 'answered', answer: reply };
  if ('status' in reply && reply.status === DONT_KNOW.status) return { status: 'dont_know', opt_out: reply.opt_out };
  const { answer, other } = /** @type {{ answer: Answer, other?: string }} */ (reply);
  return { status: 'answered', answer, other: other ? wellFormed(String(other)) : undefined };
}

/**
 * The reply that an entry holds.
 * @param {Entry} entry
 * @returns {Reply}
 */
export function replyOf({ status, answer, other, opt_out }) {
  if (status === 'dont_know') return opt_out === undefined ? DONT_KNOW : { status, opt_out };
  if (answer === undefined) return null;
  return other === undefined ? answer : { answer, other };
}
