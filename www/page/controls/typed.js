// Numbers and text.

/** @import { Question } from '../../package/interview.js' */
/** @import { ControlMaker, Fault } from './index.js' */
import { rangeOf, textLimit } from '../../engine/reply.js';
import { fill, h } from '../dom.js';
import { readNumber, writeNumber } from './numerals.js';

/** A text answer that may be longer than this gets a box of several lines. */
const ONE_LINE = 120;
/** The share of its limit from which a text box shows how much room is left. */
const NEARLY_FULL = 0.9;
const LARGEST_NUMBER = 1e15;
/** Decimal steps are inexact in binary. */
export const STEP_TOLERANCE = 1e-6;

/** @param {string} name */
export const inputAttributes = (name) => ({ name, part: 'input', 'aria-labelledby': `${name}-text` });

/**
 * @param {Question} question
 * @param {number} number
 * @returns {string | undefined} The name of the phrase that says what is wrong with it, if anything is.
 */
function numberFault(question, number) {
  const [low, high] = rangeOf(question);
  if (!(Math.abs(number) < LARGEST_NUMBER)) return 'not_a_number';
  if (number < low) return 'too_low';
  if (number > high) return 'too_high';
  const steps = question.step ? (number - (question.min ?? 0)) / question.step : 0;
  if (Math.abs(steps - Math.round(steps)) <= STEP_TOLERANCE) return undefined;
  return question.step === 1 && Number.isInteger(low) ? 'not_whole' : 'off_step';
}

/** @type {ControlMaker} */
export function numberControl(question, words, name, draft) {
  // type="number" drops what it cannot read without a word, and a phone's number pad has no minus.
  const inputmode = rangeOf(question)[0] >= 0 && 'decimal';
  const input = h('input', { ...inputAttributes(name), type: 'text', class: 'number', dir: 'ltr', inputmode });
  if (typeof draft === 'number') input.value = writeNumber(draft, words.language);
  if (typeof draft === 'string') input.value = draft;
  const typed = () => input.value.trim();
  const number = () => readNumber(typed(), [words.language, navigator.language]);
  return {
    node: input,
    read: () => (typed() ? Number(number()) : null),
    draft: () => input.value,
    clear: () => (input.value = ''),
    /** @returns {Fault | undefined} */
    fault() {
      const read = number();
      if (typeof read !== 'number') return { phrase: 'ambiguous_number', values: read };
      const phrase = numberFault(question, read);
      return phrase ? { phrase, values: { ...question } } : undefined;
    },
  };
}

/** @type {ControlMaker} */
export function textControl(question, _words, name, draft) {
  const maxlength = textLimit(question);
  const attributes = { ...inputAttributes(name), maxlength, dir: 'auto' };
  const input =
    maxlength > ONE_LINE ? h('textarea', { ...attributes, rows: 4 }) : h('input', { ...attributes, type: 'text' });
  if (typeof draft === 'string') input.value = draft;
  // The browser cuts pasted text at the limit without a word.
  const room = h('p', { class: 'hint', role: 'status', dir: 'ltr' });
  const count = () =>
    fill(room, input.value.length > NEARLY_FULL * maxlength && `${input.value.length} / ${maxlength}`);
  input.addEventListener('input', count);
  return {
    node: h('div', {}, input, count()),
    read: () => input.value.trim() || null,
    draft: () => input.value,
    clear: () => (input.value = ''),
  };
}
