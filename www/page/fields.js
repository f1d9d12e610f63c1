// One question as it is drawn: its wording, picture, hint, error and inputs.

/** @import { Question, Reply } from '../package/interview.js' */
/** @import { Control, Fault } from './controls/index.js' */
/** @import { Words } from './words.js' */
import { optionsOf } from './controls/choice.js';
import { controlFor, optOutsOf } from './controls/index.js';
import { fill, h } from './dom.js';
import { paragraphsOf, prose, screenHeading } from './form.js';

/** @typedef {{ question: Question, node: HTMLElement, control: Control, complain: (fault?: Fault) => void }} Field */

/** A question with more characters than this is set in smaller type. */
const LONG_QUESTION = 140;
/** A grid with more options than this stays stacked on any screen, since its columns would be too narrow. */
const MOST_COLUMNS = 7;
/** @type {{ [type: string]: string }} The phrase that says how to answer, where the author gives no hint. */
const DEFAULT_HINTS = { multiple: 'choose_any', ranking: 'rank_hint' };

/** @param {string} text */
const sizeClass = (text) => text.length > LONG_QUESTION && 'long';

/**
 * @param {Question['image']} image
 * @param {Words} words
 */
const picture = (image, words) =>
  image &&
  h('img', { part: 'image', src: words.address(image.src), alt: words.say(image.alt), referrerpolicy: 'no-referrer' });

/**
 * @param {string | undefined} text
 * @param {Words} words
 * @param {string} name
 */
const hintLine = (text, words, name) =>
  text && h('p', { class: 'hint', part: 'hint', id: `${name}-hint` }, ...words.isolate(text));

/**
 * A fieldset whose legend is the question, so that a screen reader says it with the first option.
 * @param {Question} question
 * @param {Words} words
 * @param {string} name Unique on the screen.
 * @param {Reply} draft
 * @param {boolean} [minor] Whether it comes under another heading.
 * @returns {Field}
 */
export function questionField(question, words, name, draft, minor) {
  const { type } = question;
  const control = controlFor(question, words, name, draft);
  const text = words.say(question.text);
  // Every row carries its grid's hint and picture, which are shown once, above them all.
  const hint = question.grid ? '' : words.say(question.hint) || words.phrase(DEFAULT_HINTS[type]);
  const error = h('p', { class: 'error', part: 'error', id: `${name}-error`, role: 'alert' });
  const item = question.item && h('span', { class: 'item', part: 'item', dir: 'auto' }, question.item);
  const wording = words.isolate(text);
  const described = [hint && 'hint', 'error', type === 'slider' && 'ends']
    .flatMap((part) => (part ? `${name}-${part}` : []))
    .join(' ');
  const single = type === 'single';
  const node = h(
    'fieldset',
    {
      part: 'question',
      'data-question': question.id,
      role: single && 'radiogroup',
      'aria-required': single && question.required && 'true',
      'aria-labelledby': `${name}-text`,
      'aria-describedby': described,
    },
    h(
      'legend',
      { id: `${name}-text`, class: sizeClass(text) },
      ...(minor ? wording : [screenHeading(...wording, item && ' ', item)]),
    ),
    hintLine(hint, words, name),
    !question.grid && picture(question.image, words),
    error,
    control.node,
  );
  const input = /** @type {HTMLElement} */ (node.querySelector('input, textarea'));
  if (!question.codes) input.setAttribute('aria-describedby', described);
  /** @param {Fault} [fault] */
  const complain = (fault) => {
    fill(error, fault && words.phrase(fault.phrase, fault.values));
    (single ? node : input).setAttribute('aria-invalid', String(Boolean(fault)));
  };
  node.addEventListener('input', () => complain());
  return { question, node, control, complain };
}

/**
 * A text screen. Its first paragraph is its heading.
 * @param {Question} question
 * @param {Words} words
 * @param {string} name
 */
export function infoSection(question, words, name) {
  const [first = '', ...rest] = paragraphsOf(words.say(question.text));
  return h(
    'div',
    { class: 'info', part: 'question', 'data-question': question.id },
    h('div', { class: sizeClass(first) }, screenHeading(...words.withLinks(first))),
    prose(words, rest),
    hintLine(words.say(question.hint), words, name),
    picture(question.image, words),
  );
}

/**
 * Rows of one grid, under its question. Each row is a radio group with its own labels, so it reads the same to a
 * screen reader whether the styles stack the rows or line them up as a table.
 * @param {Field[]} rows
 * @param {Words} words
 * @param {string} name
 */
export function gridSection(rows, words, name) {
  const { question } = rows[0];
  /** @param {Question} row */
  const columnsOf = (row) => [...optionsOf(row, words), ...optOutsOf(row, words)].map(({ label }) => label);
  const columns = columnsOf(question);
  const linesUp = rows.every((row) => columnsOf(row.question).join() === columns.join() && !row.question.other?.length);
  const isTable = linesUp && rows.length > 1 && columns.length <= MOST_COLUMNS;
  const text = words.say(question.grid?.text);
  const hint = words.say(question.hint);
  const header =
    isTable && h('div', { class: 'columns', 'aria-hidden': 'true' }, ...columns.map((label) => h('span', {}, label)));
  return h(
    'fieldset',
    { class: isTable ? 'grid table' : 'grid', part: 'grid', 'aria-describedby': Boolean(hint) && `${name}-hint` },
    h('legend', { class: sizeClass(text) }, screenHeading(...words.isolate(text))),
    hintLine(hint, words, name),
    picture(question.image, words),
    h('div', { class: 'rows' }, header, ...rows.map((row) => row.node)),
  );
}
