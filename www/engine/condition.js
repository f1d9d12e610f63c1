/** @import { Answer, Condition } from '../package/interview.js' */

/**
 * Whether a show-if or screen-out rule holds.
 * @param {Condition} condition
 * @param {(question: string) => Answer | undefined} answerTo
 * @param {{ [name: string]: string }} parameters
 * @returns {boolean}
 */
export function conditionHolds(condition, answerTo, parameters) {
  const { question, parameter, is, is_not, at_least, at_most, all, any } = condition;
  const subject = question ? answerTo(question) : parameter && parameters[parameter];
  const values = [subject ?? []].flat().map((value) => String(value).trim());
  const numbers = values.filter(Boolean).map(Number);
  /** @param {number | string} wanted */
  const given = (wanted) => (typeof wanted === 'number' ? numbers.includes(wanted) : values.includes(wanted));
  /** @param {Condition} part */
  const holds = (part) => conditionHolds(part, answerTo, parameters);
  return (
    (!is || is.some(given)) &&
    !is_not?.some(given) &&
    ((at_least ?? at_most) === undefined ||
      numbers.some((number) => number >= (at_least ?? number) && number <= (at_most ?? number))) &&
    (!all || all.every(holds)) &&
    (!any || any.some(holds))
  );
}
