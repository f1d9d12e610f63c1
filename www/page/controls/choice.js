// Radio buttons and tick boxes: as a list, or as a row of numbers.

/** @import { Question } from '../../package/interview.js' */
/** @import { Child } from '../dom.js' */
/** @import { Words } from '../words.js' */
/** @import { ControlMaker } from './index.js' */
import { h } from '../dom.js';

/** From 0 to 10. */
const LONGEST_SCALE = 11;
const OTHER_LENGTH = 500;

/**
 * @param {'radio' | 'checkbox'} type
 * @param {string} name
 * @param {string | number} value
 * @param {boolean} checked
 * @param {Child[]} label
 */
export function optionRow(type, name, value, checked, ...label) {
  const input = h('input', { type, name, value, checked });
  return { input, node: h('label', { class: 'option', part: 'option' }, input, h('span', {}, ...label)) };
}

/**
 * A question's options, in the order that this respondent sees them.
 * @param {Question} question
 * @param {Words} words
 */
export function optionsOf(question, words) {
  const { codes = [], order = codes } = question;
  const labels = words.labels(question);
  return order.map((code) => ({ code, label: labels[codes.indexOf(code)] }));
}

/** @param {string} label */
const isNumeral = (label) => label.length <= 3 && /\p{Nd}/u.test(label);

/**
 * Whether the options are a row of numbers, with words at its ends at most. A worded end is drawn as its code, so
 * it must be a point of the scale, and not an answer of another sort such as "Prefer not to say".
 * @param {Question} question
 * @param {{ code: number, label: string }[]} options
 */
function isScale({ type, other }, options) {
  if (type !== 'single' || other?.length || options.length > LONGEST_SCALE) return false;
  if (options.every(({ label }) => isNumeral(label))) return true;
  const first = options[0];
  const last = options[options.length - 1];
  const inner = options.slice(1, -1);
  const counts = options.every(({ code }, place) => code === first.code + place);
  if (inner.length < 3 || !counts || inner.some(({ code, label }) => Number(label) !== code)) return false;
  /** @param {{ code: number, label: string }} end */
  const namesItsNumber = ({ code, label }) => Number(/-?\d+/.exec(label)?.[0]) === code;
  // A count that starts at "None" is no rating, and its last words are as likely to be a refusal.
  const isRating = first.code !== 0 || options.length === LONGEST_SCALE;
  return isRating && isNumeral(first.label) === isNumeral(last.label) ? true : [first, last].every(namesItsNumber);
}

/**
 * The words at the ends of a scale go beneath it, and stay in the names that a screen reader says.
 * @param {{ code: number, label: string, input: HTMLInputElement }[]} rows
 */
function scaleEnds(rows) {
  const ends = [rows[0], rows[rows.length - 1]];
  const worded = ends.filter(({ label }) => !isNumeral(label));
  for (const { code, label, input } of worded) {
    input.setAttribute('aria-label', label.includes(String(code)) ? label : `${code} ${label}`);
  }
  const captions = ends.map((end) => h('span', {}, worded.includes(end) && end.label));
  return worded.length > 0 && h('div', { class: 'ends', 'aria-hidden': 'true' }, ...captions);
}

/**
 * The box for "Other, please say".
 * @param {Words} words
 * @param {string} text
 */
function otherBox(words, text) {
  const input = h('input', { type: 'text', part: 'input', dir: 'auto', maxlength: OTHER_LENGTH, value: text });
  return { input, node: h('label', { class: 'other', part: 'other' }, words.phrase('please_say'), input) };
}

/** @type {ControlMaker} */
export function choiceControl(question, words, name, draft) {
  const { codes = [], other = [], exclusive = [] } = question;
  const single = question.type === 'single';
  const entered = draft && typeof draft === 'object' && 'answer' in draft ? draft : { answer: draft, other: '' };
  const options = optionsOf(question, words);
  const scale = isScale(question, options);
  const rows = options.map(({ code, label }) => {
    const shown = scale && !isNumeral(label) ? [String(code)] : words.isolate(label);
    const checked = [entered.answer].flat().includes(code);
    return { code, label, ...optionRow(single ? 'radio' : 'checkbox', name, code, checked, ...shown) };
  });
  const list = h(
    'div',
    { class: scale ? 'options scale' : 'options', part: 'options' },
    ...rows.map((row) => row.node),
  );

  const box = otherBox(words, entered.other ?? '');
  const placeBox = () => {
    const row = rows.find(({ code, input }) => input.checked && other.includes(code));
    if (!row) box.node.parentNode?.removeChild(box.node);
    else if (row.node.nextSibling !== box.node) row.node.after(box.node);
  };
  placeBox();
  for (const row of rows) {
    row.input.addEventListener('input', () => {
      const excludes = (/** @type {number} */ code) => exclusive.includes(row.code) || exclusive.includes(code);
      for (const { code, input } of rows) if (code !== row.code && excludes(code)) input.checked = false;
      placeBox();
    });
  }
  return {
    node: h('div', {}, list, scale && scaleEnds(rows)),
    read() {
      const ticked = new Set(rows.filter((row) => row.input.checked).map((row) => row.code));
      const chosen = codes.filter((code) => ticked.has(code));
      if (!chosen.length) return null;
      const answer = single ? chosen[0] : chosen;
      const said = box.node.parentNode && box.input.value.trim();
      return said ? { answer, other: said } : answer;
    },
    clear() {
      for (const row of rows) row.input.checked = false;
      placeBox();
    },
  };
}
