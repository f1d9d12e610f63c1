// The types of question as a researcher chooses them, and the edits that make, change and move a question.

/** @import { Edit, Path } from '../protocol.js' */
/** @import { IconName } from '../ui/icons.js' */
/** @import { Block, Table } from './document.js' */
import { SHARED_KEYS, detaching } from './answers.js';
import { freshName, inherited, listOf, setting, takenIds, valueAt } from './document.js';

/** @typedef {'scale' | 'choice' | 'multiple' | 'ranking' | 'grid' | 'number' | 'slider' | 'text' | 'info'} TypeName */

/** @type {{ [name: string]: string[] }} */
export const USUAL_SCALES = {
  Agreement: ['Strongly disagree', 'Disagree', 'Neither agree nor disagree', 'Agree', 'Strongly agree'],
  Support: ['Strongly oppose', 'Somewhat oppose', 'Somewhat support', 'Strongly support'],
  Satisfaction: ['Very dissatisfied', 'Dissatisfied', 'Neither', 'Satisfied', 'Very satisfied'],
  Frequency: ['Never', 'Rarely', 'Sometimes', 'Often', 'Always'],
  'No or yes': ['No', 'Yes'],
};

const OPTIONS = ['Option 1', 'Option 2', 'Option 3'];
const ASKED = ['required', 'dont_know', 'opt_outs', 'opt_out_codes', 'missing'];
const CHOICE = [...ASKED, ...SHARED_KEYS, 'options', 'shuffle', 'anchored'];
const NUMBER = [...ASKED, 'min', 'max', 'step', 'column', 'screen_out_if', 'expect'];
const SINGLE = [...CHOICE, 'other', 'column', 'screen_out_if', 'expect'];

/**
 * `keys` are the settings that it takes, of those that not every type does. `start` is what a new one has.
 * @type {Record<TypeName, { label: string, hint: string, icon: IconName, keys: string[], start: Table }>}
 */
export const TYPES = {
  scale: {
    label: 'Rating scale',
    hint: 'One answer, from low to high',
    icon: 'scale',
    keys: [...SINGLE, 'likelihood'],
    start: { labels: USUAL_SCALES.Agreement },
  },
  choice: {
    label: 'Single choice',
    hint: 'One of several options',
    icon: 'radio',
    keys: SINGLE,
    start: { labels: OPTIONS, ordered: false },
  },
  multiple: {
    label: 'Select all',
    hint: 'Every option that applies',
    icon: 'ticked',
    keys: [...CHOICE, 'other', 'exclusive', 'column', 'columns', 'ticked', 'screen_out_if'],
    start: { type: 'multiple', labels: OPTIONS },
  },
  ranking: {
    label: 'Ranking',
    hint: 'The options in order',
    icon: 'swap',
    keys: [...CHOICE.filter((key) => key !== 'nets'), 'column', 'columns', 'screen_out_if'],
    start: { type: 'ranking', labels: OPTIONS },
  },
  grid: {
    label: 'Grid',
    hint: 'Several rows on one scale',
    icon: 'columns',
    keys: [...CHOICE, 'rows', 'likelihood'],
    start: { type: 'grid', labels: USUAL_SCALES.Agreement },
  },
  number: {
    label: 'Number',
    hint: 'A typed number',
    icon: 'hash',
    keys: NUMBER,
    start: { type: 'number', min: 0, max: 100 },
  },
  slider: {
    label: 'Slider',
    hint: 'A point between two ends',
    icon: 'sliders',
    keys: NUMBER,
    start: { type: 'slider', min: 0, max: 10, step: 1 },
  },
  text: {
    label: 'Open text',
    hint: 'Their own words',
    icon: 'edit',
    keys: [...ASKED, 'max_length', 'column', 'screen_out_if'],
    start: { type: 'text' },
  },
  info: { label: 'Information', hint: 'A screen to read', icon: 'info', keys: [], start: { type: 'info' } },
};

const TYPED_KEYS = new Set(Object.values(TYPES).flatMap(({ keys }) => keys));
const BANK_KEYS = ['always', 'topic', 'importance', 'likelihood'];
const FIXED_KEYS = ['screen_out_if', 'same_screen', 'expect'];

/** @type {Record<Block, string>} */
export const BLOCK_NAMES = { before: 'Opening questions', question: 'Question bank', after: 'Closing questions' };

/**
 * The model has nothing to learn from text.
 * @param {Block} block
 */
export const typesFor = (block) =>
  /** @type {TypeName[]} */ (Object.keys(TYPES)).filter(
    (type) => block !== 'question' || !['text', 'info'].includes(type),
  );

/**
 * @param {Table} survey
 * @param {Table} entry
 * @returns {TypeName}
 */
export function typeOf(survey, entry) {
  if (Object.hasOwn(TYPES, entry.type)) return entry.type;
  return inherited(survey, entry, 'ordered') === false ? 'choice' : 'scale';
}

/**
 * @param {Table} survey
 * @param {string} gridId
 */
export const newRow = (survey, gridId) => ({ id: freshName(`${gridId}_`, takenIds(survey)), text: 'New row' });

/**
 * @param {Table} survey
 * @param {TypeName} type
 * @returns {Table}
 */
export function newEntry(survey, type) {
  const id = freshName('q', takenIds(survey));
  const text = type === 'info' ? 'New information' : 'New question';
  return { id, text, ...TYPES[type].start, ...(type === 'grid' && { rows: [newRow(survey, id)] }) };
}

/**
 * A copy with ids of its own. It is a new question, so it reads nothing from the pilot.
 * @param {Table} survey
 * @param {Table} entry
 */
export function copyOf(survey, entry) {
  const id = freshName(`${entry.id}_copy`, takenIds(survey));
  /** @type {Table} */
  const copy = { ...entry, id };
  for (const key of ['column', 'columns', 'ticked', 'formerly', 'unconfirmed']) delete copy[key];
  if (entry.rows) copy.rows = listOf(entry.rows).map(({ text }, place) => ({ id: `${id}_${place + 1}`, text }));
  return copy;
}

/**
 * Keeps what the new type can use.
 * @param {Table} survey
 * @param {Path} path
 * @param {TypeName} type
 * @returns {Edit[]}
 */
export function retyping(survey, path, type) {
  const entry = valueAt(survey, path);
  const { keys, start } = TYPES[type];
  const keepsAnswers = keys.includes('labels') && TYPES[typeOf(survey, entry)].keys.includes('labels');
  const unusable = Object.keys(entry).filter((key) => TYPED_KEYS.has(key) && !keys.includes(key));
  /** @type {Table} */
  const changes = Object.fromEntries(unusable.map((key) => [key, undefined]));
  for (const [key, value] of Object.entries(start)) {
    if (key === 'labels' ? !keepsAnswers : !(key in entry)) changes[key] = value;
  }
  changes.type = start.type;
  if (type === 'grid') changes.rows = [newRow(survey, entry.id)];
  if (keepsAnswers) {
    const isSetUnordered = survey.options?.[entry.options]?.ordered === false;
    changes.ordered = type === 'choice' ? false : (type === 'scale' && isSetUnordered) || undefined;
  }
  // A ranking has no nets, and would inherit them.
  const mustDetach = type === 'ranking' && keepsAnswers && survey.options?.[entry.options]?.nets;
  if (mustDetach) changes.nets = undefined;
  const edits = Object.entries(changes).map(([key, value]) => setting([...path, key], value));
  return [...(mustDetach ? detaching(survey, path) : []), ...edits];
}

/**
 * Drops the settings that the new block has no use for.
 * @param {Table} survey
 * @param {Path} path
 * @param {Path} to
 * @returns {Edit[]}
 */
export function moving(survey, path, to) {
  const entry = valueAt(survey, path);
  const unusable = (to[0] === 'question' ? FIXED_KEYS : BANK_KEYS).filter((key) => key in entry);
  return [...unusable.map((key) => setting([...path, key], undefined)), { action: 'move', path, to }];
}
