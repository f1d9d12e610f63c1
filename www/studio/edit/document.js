// Reading survey.toml's tables as they are written. A file with a fault may hold anything, so nothing is assumed.

/** @import { Edit, Json, Path } from '../protocol.js' */

/** @typedef {{ [key: string]: any }} Table */
/** @typedef {'before' | 'question' | 'after'} Block */
/** @typedef {{ entry: Table, block: Block, index: number, path: Path }} PlacedEntry */

/** @type {Block[]} In the order in which they are asked. */
export const BLOCKS = ['before', 'question', 'after'];

/**
 * @param {unknown} value
 * @returns {value is Table}
 */
export const isTable = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * @param {unknown} value
 * @returns {any[]}
 */
export const listOf = (value) => (Array.isArray(value) ? value : []);

/**
 * @param {unknown} value
 * @returns {Table}
 */
export const tableOf = (value) => (isTable(value) ? value : {});

/**
 * @param {any} root
 * @param {Path} path
 */
export const valueAt = (root, path) => path.reduce((value, key) => value?.[key], root);

/**
 * @param {Path} path
 * @param {Path} start
 */
export const startsWith = (path, start) => start.every((key, place) => String(key) === String(path[place]));

/**
 * With no value, the setting goes back to its default.
 * @param {Path} path
 * @param {Json | undefined} value
 * @returns {Edit}
 */
export const setting = (path, value) =>
  value === undefined ? { action: 'remove', path } : { action: 'set', path, value };

/**
 * @template T
 * @param {T[]} list
 */
export const unlessEmpty = (list) => (list.length ? list : undefined);

/**
 * Adds to a list, which the file may not have yet.
 * @param {Table} survey
 * @param {Path} path
 * @param {Json} value
 * @returns {Edit}
 */
export const appending = (survey, path, value) => ({
  action: 'insert',
  path: [...path, listOf(valueAt(survey, path)).length],
  value,
});

/**
 * @param {Table} survey
 * @returns {PlacedEntry[]}
 */
export const entriesOf = (survey) =>
  BLOCKS.flatMap((block) =>
    listOf(survey[block]).map((entry, index) => ({ entry: tableOf(entry), block, index, path: [block, index] })),
  );

/**
 * The ids under which an entry's answers are kept.
 * @param {Table} entry
 * @returns {string[]}
 */
export const idsOf = (entry) => (entry.type === 'grid' ? listOf(entry.rows).map((row) => row.id) : [entry.id]);

/**
 * What can be answered: each entry, or each row of a grid.
 * @param {PlacedEntry[]} entries
 * @returns {{ id: string, text: string, entry: Table }[]}
 */
export const answerable = (entries) =>
  entries.flatMap(({ entry }) => {
    if (entry.type === 'info') return [];
    const parts = entry.type === 'grid' ? listOf(entry.rows) : [entry];
    return parts.map(({ id, text }) => ({ id, text: firstText(text), entry }));
  });

/**
 * A setting of an entry's answers, which its shared options may hold.
 * @param {Table} survey
 * @param {Table} entry
 * @param {string} key
 */
export const inherited = (survey, entry, key) => entry[key] ?? survey.options?.[entry.options]?.[key];

/**
 * @param {Table} survey
 * @param {Table} entry
 * @returns {{ code: number, label: string }[]}
 */
export function choicesOf(survey, entry) {
  if (entry.type === 'slider') return [];
  const labels = listOf(inherited(survey, entry, 'labels'));
  const codes = unlessEmpty(listOf(inherited(survey, entry, 'codes'))) ?? labels.map((_, place) => place + 1);
  return codes.map((code, place) => ({ code, label: firstText(labels[place]) || String(code) }));
}

/**
 * @param {unknown} text
 * @returns {string}
 */
export const firstText = (text) => String((isTable(text) ? Object.values(text)[0] : text) ?? '');

/**
 * @param {Table} survey
 * @returns {string[]}
 */
export const languagesOf = (survey) => unlessEmpty(listOf(survey.languages)) ?? ['en'];

/**
 * The stem with the first number that makes it new.
 * @param {string} stem
 * @param {string[]} taken
 */
export function freshName(stem, taken) {
  const names = new Set(taken.map((name) => String(name).toLowerCase()));
  let number = 1;
  while (names.has(`${stem}${number}`.toLowerCase())) number++;
  return `${stem}${number}`;
}

/**
 * Every id that a new question or scale must differ from.
 * @param {Table} survey
 * @returns {string[]}
 */
export const takenIds = (survey) => [
  ...entriesOf(survey).flatMap(({ entry }) => [entry.id, ...idsOf(entry)]),
  ...[...listOf(survey.scale), ...listOf(survey.crowd?.open)].map(({ id }) => id),
];

/**
 * Makes an edit in memory, as the core makes it in the file.
 * @param {Table} survey
 * @param {Edit} edit
 */
export function applyEdit(survey, edit) {
  const key = /** @type {any} */ (edit.path.at(-1));
  if (edit.action === 'set') holderOf(survey, edit.path)[key] = structuredClone(edit.value);
  else if (edit.action === 'insert') holderOf(survey, edit.path).splice(key, 0, structuredClone(edit.value));
  else {
    const holder = valueAt(survey, edit.path.slice(0, -1));
    const value = holder?.[key];
    if (Array.isArray(holder)) holder.splice(key, 1);
    else delete holder?.[key];
    if (edit.action === 'move') applyEdit(survey, { action: 'insert', path: edit.to, value });
  }
}

/**
 * The table or list that holds a path's last key. It is made if it is missing.
 * @param {Table} survey
 * @param {Path} path
 */
function holderOf(survey, path) {
  let holder = survey;
  for (const [place, key] of path.slice(0, -1).entries()) {
    if (!Object.hasOwn(holder, key)) holder[key] = typeof path[place + 1] === 'number' ? [] : {};
    holder = holder[key];
  }
  return holder;
}
