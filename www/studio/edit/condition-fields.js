// A condition, as rows of tests that must all hold, or of which one must.

/** @import { Path } from '../protocol.js' */
/** @import { Table } from './document.js' */
/** @import { Form } from './form.js' */
import { select } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { choicesOf, listOf, setting, tableOf } from './document.js';
import { abreast, linesOf } from './form.js';

/**
 * @typedef {object} Subject What a test may be about.
 * @property {Table} names The keys that name it in a test. A question that tests itself needs none.
 * @property {string} label
 * @property {{ code: number, label: string }[]} choices
 * @property {boolean} isNumber
 */

/** @type {[string, string][]} */
const OPERATORS = [
  ['is', 'is any of'],
  ['is_not', 'is none of'],
  ['range', 'is in the range'],
  ['answered', 'has an answer'],
  ['unanswered', 'has no answer'],
];
const LONGEST_LABEL = 70;

/**
 * @param {Table} survey
 * @param {{ id: string, text: string, entry: Table }[]} questions
 * @returns {Subject[]} Those, and the survey's URL parameters.
 */
export const subjectsOf = (survey, questions) => [
  ...questions.map(({ id, text, entry }) => ({
    names: { question: id },
    label: `${id}: ${text}`.slice(0, LONGEST_LABEL),
    choices: choicesOf(survey, entry),
    isNumber: entry.type === 'number' || entry.type === 'slider',
  })),
  ...listOf(survey.url_parameters).map((parameter) => ({
    names: { parameter },
    label: `${parameter} (from the link)`,
    choices: [],
    isNumber: false,
  })),
];

/** @param {Table} test */
function operatorOf(test) {
  if ('at_least' in test || 'at_most' in test) return 'range';
  if ('answered' in test) return test.answered ? 'answered' : 'unanswered';
  if ('is_not' in test) return 'is_not';
  return 'is' in test ? 'is' : 'range';
}

/**
 * @param {Subject} subject
 * @param {string} [operator]
 * @returns {Table}
 */
export function newTest({ names, choices, isNumber }, operator) {
  operator ??= choices.length ? 'is' : isNumber ? 'range' : 'answered';
  if (operator === 'range') return { ...names, at_least: choices[0]?.code ?? 0 };
  if (operator.endsWith('answered')) return { ...names, answered: operator === 'answered' };
  return { ...names, [operator]: choices.slice(0, 1).map(({ code }) => code) };
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Subject} subject
 */
function valueFields(form, path, { choices, isNumber }) {
  const operator = operatorOf(form.draft.get(path));
  if (operator.endsWith('answered')) return undefined;
  if (operator === 'range')
    return abreast(form.number('At least', [...path, 'at_least']), form.number('At most', [...path, 'at_most']));
  const listPath = [...path, operator];
  if (choices.length) return codeTicks(form, listPath, choices, 'Answers');
  const parse = (/** @type {string} */ typed) =>
    linesOf(typed).map((value) => (isNumber && isFinite(Number(value)) ? Number(value) : value));
  const input = form.input(listPath, listOf(form.draft.get(listPath)).join('\n'), parse, { multiline: true });
  return form.labelled('Values, one on a line', listPath, input);
}

/**
 * A box for each answer, for a setting that lists codes.
 * @param {Form} form
 * @param {Path} path
 * @param {{ code: number, label: string }[]} choices
 * @param {string} label For screen readers.
 * @param {boolean} [isOptional] Whether the setting goes when nothing is ticked.
 */
export function codeTicks(form, path, choices, label, isOptional) {
  const ticked = () => listOf(form.draft.get(path));
  const ticks = choices.map((choice) =>
    form.tick(choice.label, `${path} ${choice.code}`, ticked().includes(choice.code), (isOn) => {
      const codes = choices
        .map(({ code }) => code)
        .filter((code) => (code === choice.code ? isOn : ticked().includes(code)));
      form.draft.set(path, isOptional && !codes.length ? undefined : codes);
    }),
  );
  return h('div', { class: 'edit-ticks', role: 'group', 'aria-label': label }, ...ticks);
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Subject[]} subjects
 * @param {(() => void) | false} onRemove
 */
function testRow(form, path, subjects, onRemove) {
  const test = tableOf(form.draft.get(path));
  const { question, parameter } = test;
  const isNamed = (/** @type {Subject} */ { names }) => names.question === question && names.parameter === parameter;
  const names = parameter ? { parameter } : { question };
  const subject = subjects.find(isNamed) ?? {
    names,
    label: String(question ?? parameter),
    choices: [],
    isNumber: false,
  };
  const offered = subjects.includes(subject) ? subjects : [subject, ...subjects];
  const replace = (/** @type {Table} */ value) => form.restructure([setting(path, value)]);

  const about = select(
    offered.map(({ label }, place) => [String(place), label]),
    String(offered.indexOf(subject)),
    (place) => replace(newTest(offered[Number(place)])),
  );
  const how = select(OPERATORS, operatorOf(test), (operator) => replace(newTest(subject, operator)));
  for (const [name, control] of Object.entries({ 'What is tested': about, Test: how })) {
    control.ariaLabel = name;
    control.dataset.key = `${path} ${name}`;
  }
  const remove = onRemove && form.iconButton('close', 'Remove this test', onRemove);
  const testCount =
    ['is', 'is_not', 'answered'].filter((key) => key in test).length + Number(operatorOf(test) === 'range');
  const more = testCount > 1 && h('p', { class: 'hint' }, 'This test has more parts, which the Text tab shows.');
  const head = h('div', { class: 'edit-test-head' }, about, how, remove);
  return h('div', { class: 'edit-test stack' }, head, valueFields(form, path, subject), more);
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Subject[]} subjects
 * @param {(() => void) | false} onRemove
 * @returns {HTMLElement}
 */
function conditionRows(form, path, subjects, onRemove) {
  const condition = tableOf(form.draft.get(path));
  const joiner = ['all', 'any'].find((key) => listOf(condition[key]).length);
  if (!joiner) return testRow(form, path, subjects, onRemove);
  const rows = listOf(condition[joiner]).map((_, place) =>
    conditionRows(form, [...path, joiner, place], subjects, () => {
      const rest = listOf(condition[joiner]).toSpliced(place, 1);
      const isAlone = rest.length === 1 && Object.keys(condition).length === 1;
      if (!rest.length && onRemove) onRemove();
      else form.restructure([isAlone ? setting(path, rest[0]) : setting([...path, joiner], rest)]);
    }),
  );
  /** @type {[string, string][]} */
  const joiners = [
    ['all', 'All of these hold'],
    ['any', 'Any of these holds'],
  ];
  const how = select(joiners, joiner, (other) =>
    form.restructure([setting([...path, other], condition[joiner]), setting([...path, joiner], undefined)]),
  );
  how.ariaLabel = 'How the tests combine';
  how.dataset.key = `${path} joiner`;
  const more = Object.keys(condition).length > 1;
  how.disabled = more;
  const note = more && h('p', { class: 'hint' }, 'This condition has more parts, which the Text tab shows.');
  return h('div', { class: 'edit-tests stack' }, how, ...rows, note);
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Subject[]} subjects The first is what a new test is about.
 * @param {{ label: string, add: string, isRequired?: boolean }} words `add` is on the button for the first test.
 */
export function conditionField(form, path, subjects, { label, add, isRequired }) {
  const condition = form.draft.get(path);
  const key = `${path} add`;
  const addTest = () => {
    const test = newTest(subjects[0]);
    const joiner = ['all', 'any'].find((name) => condition?.[name]);
    if (joiner) form.restructure([setting([...path, joiner], [...condition[joiner], test])]);
    else form.restructure([setting(path, condition ? { all: [condition, test] } : test)]);
  };
  const addButton = subjects.length > 0 && form.button(condition ? 'Add a test' : add, addTest, { icon: 'plus', key });
  if (!condition) return addButton && form.group(path, h('div', {}, addButton));
  const onRemove = !isRequired && (() => form.restructure([setting(path, undefined)], key));
  const rows = conditionRows(form, path, subjects, onRemove);
  const body = form.group(path, rows, h('div', {}, addButton));
  return h('fieldset', { class: 'edit-condition' }, h('legend', {}, label), body);
}
