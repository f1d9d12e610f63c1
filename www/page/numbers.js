/** @import { Question } from '../package/interview.js' */
import { rangeOf } from '../engine/reply.js';

/**
 * Reads a number as people type it: with a decimal comma, grouped thousands, or Arabic or full-width digits.
 * @param {string} typed
 * @param {string} language
 * @returns {number} NaN if it is none.
 */
export function readNumber(typed, language) {
  let text = typed
    .normalize('NFKC')
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/(^[-+\u2212])\s|[\s\u066c](?=\d{3}(\D|$))/g, '$1')
    .replace('\u2212', '-');
  const [grouped, mark] = usesDecimalComma(language)
    ? [/^-?[1-9]\d{0,2}(\.\d{3})+(,|$)/, '.']
    : [/^-?[1-9]\d{0,2}(,\d{3})+(\.|$)/, ','];
  if (grouped.test(text)) text = text.replaceAll(mark, '');
  text = text.replace(/[,\u066b]/, '.');
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
}

/** @param {string} language */
export function usesDecimalComma(language) {
  try {
    return (0.5).toLocaleString(language).includes(',');
  } catch {
    return false;
  }
}

/**
 * The name of the phrase that says what is wrong with a number, if anything is.
 * @param {Question} question
 * @param {number} number
 */
export function numberFault(question, number) {
  const [low, high] = rangeOf(question);
  if (!(Math.abs(number) < 1e15)) return 'not_a_number';
  if (number < low) return 'too_low';
  if (number > high) return 'too_high';
  const steps = question.step ? (number - (question.min ?? 0)) / question.step : 0;
  if (Math.abs(steps - Math.round(steps)) <= 1e-6) return undefined;
  return question.step === 1 && Number.isInteger(low) ? 'not_whole' : 'off_step';
}
