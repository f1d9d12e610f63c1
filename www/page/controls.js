// The native inputs for each type of question.

/** @import { Question, Reply } from '../package/interview.js' */
/** @import { Words } from './words.js' */
import { DONT_KNOW, rangeOf, textLimit } from '../engine/reply.js';
import { fill, h } from './dom.js';
import { readNumber, usesDecimalComma } from './numbers.js';

/**
 * @typedef {object} Control
 * @property {HTMLElement} node
 * @property {() => Reply} read `null` while there is no answer.
 * @property {() => void} clear
 *
 * @typedef {(question: Question, words: Words, name: string, draft: Reply) => Control} ControlMaker
 */

/**
 * @param {'radio' | 'checkbox'} type
 * @param {string} name
 * @param {string | number} value
 * @param {string} label
 * @param {boolean} checked
 */
export function optionRow(type, name, value, label, checked) {
  const input = h('input', { type, name, value, checked });
  return { input, node: h('label', { class: 'option', part: 'option' }, input, h('span', {}, label)) };
}

/**
 * The numerals of a scale that fits on one line: up to eleven points, with words at its ends at most.
 * @param {Question} question
 * @param {string[]} labels
 */
function scaleNumerals({ type, codes = [] }, labels) {
  const inner = labels.length > 4 ? labels.slice(1, -1) : labels;
  if (type !== 'single' || labels.length > 11 || !inner.every(isNumeral)) return undefined;
  const numerals = labels.map((label, place) => (isNumeral(label) ? label : String(codes[place])));
  // Worded ends show their codes, which must then be what the points between them show.
  return labels.every(isNumeral) || numerals.every((numeral, place) => Number(numeral) === codes[place])
    ? numerals
    : undefined;
}

/** @param {string} label */
const isNumeral = (label) => label.length <= 3 && /\p{Nd}/u.test(label);

/** @type {ControlMaker} */
function choiceControl(question, words, name, draft) {
  const { codes = [] } = question;
  const single = question.type === 'single';
  const labels = words.labels(question);
  const numerals = scaleNumerals(question, labels);
  const rows = codes.map((code, place) =>
    optionRow(single ? 'radio' : 'checkbox', name, code, (numerals ?? labels)[place], [draft].flat().includes(code)),
  );
  const options = h(
    'div',
    { class: numerals ? 'options scale' : 'options', part: 'options' },
    ...rows.map((row) => row.node),
  );
  const ends = numerals && !labels.every(isNumeral) ? [0, codes.length - 1] : [];
  const captions = ends.map((place) => {
    const worded = !isNumeral(labels[place]);
    if (worded)
      rows[place].input.setAttribute(
        'aria-label',
        labels[place].includes(String(codes[place])) ? labels[place] : `${codes[place]} ${labels[place]}`,
      );
    return h('span', {}, worded && labels[place]);
  });
  return {
    node: ends.length
      ? h('div', {}, options, h('div', { class: 'ends', 'aria-hidden': 'true' }, ...captions))
      : options,
    read() {
      const chosen = codes.filter((_, place) => rows[place].input.checked);
      return chosen.length ? (single ? chosen[0] : chosen) : null;
    },
    clear: () => rows.forEach((row) => (row.input.checked = false)),
  };
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {(text: string) => Reply} convert
 * @returns {Control}
 */
const typedControl = (input, convert) => ({
  node: input,
  read: () => (input.value.trim() ? convert(input.value.trim()) : null),
  clear: () => (input.value = ''),
});

/** @param {string} name */
const labelledBy = (name) => ({ name, part: 'input', 'aria-labelledby': `${name}-text` });

/** @type {ControlMaker} */
function numberControl(question, words, name, draft) {
  // type="number" drops what it cannot read without a word, and a phone's number pad has no minus.
  const input = h('input', {
    ...labelledBy(name),
    type: 'text',
    class: 'number',
    dir: 'ltr',
    inputmode: rangeOf(question)[0] >= 0 && 'decimal',
  });
  if (Number.isFinite(draft)) input.value = String(draft).replace('.', usesDecimalComma(words.language) ? ',' : '.');
  return typedControl(input, (text) => readNumber(text, words.language));
}

/** @type {ControlMaker} */
function textControl(question, _words, name, draft) {
  const maxlength = textLimit(question);
  const attributes = { ...labelledBy(name), maxlength };
  const input =
    maxlength > 120 ? h('textarea', { ...attributes, rows: 4 }) : h('input', { ...attributes, type: 'text' });
  if (typeof draft === 'string') input.value = draft;
  // The browser cuts pasted text at the limit without a word.
  const room = h('p', { class: 'hint', role: 'status', dir: 'ltr' });
  const count = () => fill(room, input.value.length > 0.9 * maxlength && `${input.value.length} / ${maxlength}`);
  input.addEventListener('input', count);
  return { ...typedControl(input, (text) => text), node: h('div', {}, input, count()) };
}

/** @type {ControlMaker} */
function sliderControl(question, words, name, draft) {
  const [min, max] = rangeOf(question);
  const step = question.step ?? (Number.isInteger(max - min) && max - min > 1 ? 1 : (max - min) / 100);
  const input = h('input', { ...labelledBy(name), type: 'range', min, max, step, value: (min + max) / 2 });
  const reading = h('div', { class: 'reading', 'aria-hidden': 'true' });
  const ends = [min, max].map((end, place) => h('span', {}, words.say(question.labels?.[place]) || String(end)));
  const node = h('div', { class: 'slider' }, reading, input, h('div', { class: 'ends', id: `${name}-ends` }, ...ends));
  // A slider always has a value, so it counts as an answer only once it has been touched.
  let touched = false;
  /** @param {boolean} isTouched */
  const mark = (isTouched) => {
    touched = isTouched;
    node.classList.toggle('untouched', !touched);
    reading.textContent = touched ? input.value : words.phrase('slide');
    input.setAttribute('aria-valuetext', reading.textContent);
  };
  input.addEventListener('input', () => mark(true));
  // A finger on the handle moves nothing and gives no click, yet it chooses the middle.
  for (const type of ['click', 'pointerup']) {
    input.addEventListener(type, () => touched || input.dispatchEvent(new Event('input', { bubbles: true })));
  }
  if (typeof draft === 'number') input.value = String(draft);
  mark(typeof draft === 'number');
  return {
    node,
    read: () => (touched ? Math.min(Math.max(input.valueAsNumber, min), max) : null),
    clear: () => mark(false),
  };
}

const CONTROL_MAKERS = {
  single: choiceControl,
  multiple: choiceControl,
  number: numberControl,
  slider: sliderControl,
  text: textControl,
};

/**
 * A question's inputs, with "Don't know" if it offers that.
 * @type {ControlMaker}
 */
export function controlFor(question, words, name, draft) {
  const control = CONTROL_MAKERS[question.type](question, words, name, draft);
  if (!question.dont_know) return control;
  const type = question.type === 'single' ? 'radio' : 'checkbox';
  const { input, node } = optionRow(type, name, 'dont_know', words.phrase('dont_know'), draft === DONT_KNOW);
  control.node.addEventListener('input', () => (input.checked = false));
  input.addEventListener('input', control.clear);
  node.classList.add('apart');
  return {
    ...control,
    node: h('div', {}, control.node, node),
    read: () => (input.checked ? DONT_KNOW : control.read()),
  };
}
