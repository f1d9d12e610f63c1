// Edits of a question's answers. Whatever names an answer by its code or its place follows it.

/** @import { Edit, Json, Path } from '../protocol.js' */
/** @import { Table } from './document.js' */
import { choicesOf, entriesOf, freshName, idsOf, inherited, isTable, listOf } from './document.js';
import { setting, tableOf, unlessEmpty, valueAt } from './document.js';
import { testsOf } from './references.js';

/** What shared options may hold. */
export const SHARED_KEYS = ['labels', 'codes', 'ordered', 'formerly', 'nets', 'opt_outs'].concat([
  'pilot_codes',
  'opt_out_codes',
  'missing',
  'unconfirmed',
]);
const CODE_LISTS = ['anchored', 'other', 'exclusive'];

/**
 * The table that holds a question's answers: its own, or its shared options.
 * @param {Table} survey
 * @param {Path} path
 * @returns {Path}
 */
export function holderOfAnswers(survey, path) {
  const entry = tableOf(valueAt(survey, path));
  return !entry.labels && isTable(survey.options?.[entry.options]) ? ['options', entry.options] : path;
}

/**
 * The questions that show a holder's answers.
 * @param {Table} survey
 * @param {Path} holder
 * @returns {Path[]}
 */
export function usersOf(survey, holder) {
  if (holder[0] !== 'options') return [holder];
  const sharers = entriesOf(survey).filter(({ entry }) => entry.options === holder[1] && !entry.labels);
  return sharers.map(({ path }) => path);
}

/**
 * Gives a question its own copy of its shared options.
 * @param {Table} survey
 * @param {Path} path
 */
export function detaching(survey, path) {
  const entry = valueAt(survey, path);
  const shared = tableOf(survey.options?.[entry.options]);
  /** @type {Table} These two add to the shared ones, where the rest replace them. */
  const joined = {
    missing: [...listOf(entry.missing), ...listOf(shared.missing)],
    formerly: { ...entry.formerly, ...shared.formerly },
  };
  const keys = SHARED_KEYS.filter((key) => key in shared);
  const copies = keys.map((key) => setting([...path, key], joined[key] ?? inherited(survey, entry, key)));
  return [...copies, setting([...path, 'options'], undefined)];
}

/**
 * The raking targets of the questions that show a holder's answers.
 * @param {Table} survey
 * @param {Path} holder
 * @returns {Path[]}
 */
export function targetsOf(survey, holder) {
  const ids = usersOf(survey, holder).flatMap((path) => idsOf(valueAt(survey, path)));
  return ids.map((id) => ['weighting', 'targets', id]).filter((path) => valueAt(survey, path));
}

/**
 * Rewords one answer. Any earlier label that meant the same still does, and so does a target for it.
 * @param {Table} survey
 * @param {Path} holder
 * @param {number} place
 * @param {Json} label
 */
export function relabelling(survey, holder, place, label) {
  const table = valueAt(survey, holder);
  if (!table.labels) {
    const labels = choicesOf(survey, table).map((choice, at) => (at === place ? label : choice.label));
    return [setting([...holder, 'labels'], labels)];
  }
  const wordings = (/** @type {unknown} */ text) => (isTable(text) ? Object.values(text) : [text]);
  const before = wordings(table.labels[place]);
  const after = wordings(label);
  const follow = (/** @type {unknown} */ present) => after[before.indexOf(present)] ?? present;

  const edits = [setting([...holder, 'labels', place], label)];
  if (table.formerly) {
    const formerly = Object.entries(table.formerly).map(([old, present]) => [old, follow(present)]);
    edits.push(setting([...holder, 'formerly'], Object.fromEntries(formerly)));
  }
  for (const path of targetsOf(survey, holder)) {
    const shares = Object.entries(valueAt(survey, path)).map(([name, share]) => [follow(name), share]);
    edits.push(setting(path, Object.fromEntries(shares)));
  }
  return edits;
}

/**
 * @typedef {object} Answer One answer as it is to be.
 * @property {number} [from] Its earlier place, unless it is new.
 * @property {number} code
 * @property {Json} label
 */

/**
 * Adds, removes or moves answers. A scale's codes must rise, so they stay in order and the labels move over them.
 * Any other answer keeps its code.
 * @param {Table} survey
 * @param {Path} path The question's.
 * @param {(number | { label: string })[]} order Each answer's earlier place, or a new answer.
 * @param {boolean} hasPilot
 */
export function rearranging(survey, path, order, hasPilot) {
  const entry = valueAt(survey, path);
  const present = answersOf(survey, entry);
  let highest = present.length ? Math.max(...present.map(({ code }) => code)) : 0;
  const answers = order.map((item) => (typeof item === 'number' ? present[item] : { ...item, code: ++highest }));
  const isScale = ['single', 'grid'].includes(entry.type ?? 'single') && inherited(survey, entry, 'ordered') !== false;
  if (!isScale) return replacing(survey, path, answers, hasPilot);
  const rising = answers.map(({ code }) => code).sort((a, b) => a - b);
  const codes = inherited(survey, entry, 'codes') ? rising : rising.map((_, place) => place + 1);
  return replacing(
    survey,
    path,
    answers.map((answer, place) => ({ ...answer, code: codes[place] })),
    hasPilot,
  );
}

/**
 * Gives one answer another code.
 * @param {Table} survey
 * @param {Path} path The question's.
 * @param {{ place: number, code: number }} change
 * @param {boolean} hasPilot
 */
export function recoding(survey, path, { place, code }, hasPilot) {
  const answers = answersOf(survey, valueAt(survey, path));
  return replacing(survey, path, answers.with(place, { ...answers[place], code }), hasPilot);
}

/**
 * @param {Table} survey
 * @param {Table} entry
 * @returns {Answer[]}
 */
function answersOf(survey, entry) {
  const labels = listOf(inherited(survey, entry, 'labels'));
  return choicesOf(survey, entry).map(({ code, label }, from) => ({ from, code, label: labels[from] ?? label }));
}

/**
 * @param {Table} survey
 * @param {Path} path
 * @param {Answer[]} answers
 * @param {boolean} hasPilot
 * @returns {Edit[]}
 */
function replacing(survey, path, answers, hasPilot) {
  const holder = holderOfAnswers(survey, path);
  const entry = valueAt(survey, path);
  const oldCodes = choicesOf(survey, entry).map(({ code }) => code);
  const newCodes = new Map(answers.flatMap(({ from, code }) => (from === undefined ? [] : [[oldCodes[from], code]])));
  const codes = answers.map(({ code }) => code);
  const labels = answers.map(({ label }) => label);
  const areUsual = !inherited(survey, entry, 'codes') && codes.every((code, place) => code === place + 1);
  const edits = [setting([...holder, 'labels'], labels), setting([...holder, 'codes'], areUsual ? undefined : codes)];

  const users = usersOf(survey, holder);
  for (const place of holder[0] === 'options' ? [holder, ...users] : users) {
    const table = valueAt(survey, place);
    for (const key of ['pilot_codes', 'columns']) {
      const list = inherited(survey, table, key);
      if (list && (place === holder || key in table)) edits.push(setting([...place, key], following(list, answers)));
    }
    if (place !== holder && table.codes) edits.push(setting([...place, 'codes'], codes));
    edits.push(...recodingWithin(table, place, newCodes), ...keepingFormerly(table, place, labels));
  }
  edits.push(...recodingTests(survey, users, newCodes));
  const readsPilot = hasPilot && !entry.columns && holder[0] !== 'crowd';
  return readsPilot ? [...edits, ...keepingPilot(survey, holder, answers)] : edits;
}

/**
 * A list with a value for each answer, in the answers' new order. A new answer gets a value that no pilot holds.
 * @param {Json[]} list
 * @param {Answer[]} answers
 */
function following(list, answers) {
  const values = list.map(String);
  return answers.map(({ from }) => {
    if (from !== undefined) return list[from];
    values.push(freshName('new_', values));
    return values[values.length - 1];
  });
}

/**
 * The pilot still holds the old codes, those of removed answers too.
 * @param {Table} survey
 * @param {Path} holder
 * @param {Answer[]} answers
 */
function keepingPilot(survey, holder, answers) {
  const table = valueAt(survey, holder);
  const oldCodes = choicesOf(survey, table).map(({ code }) => code);
  const pilotCodes = inherited(survey, table, 'pilot_codes');
  const isRecoded = answers.some(({ from, code }) => from !== undefined && oldCodes[from] !== code);
  const dropped = listOf(pilotCodes ?? oldCodes).filter((_, place) => !answers.some(({ from }) => from === place));
  const edits = [];
  if (isRecoded && !pilotCodes) edits.push(setting([...holder, 'pilot_codes'], following(oldCodes, answers)));
  if (dropped.length) edits.push(setting([...holder, 'missing'], [...listOf(table.missing), ...dropped]));
  return edits;
}

/**
 * @param {Table} table
 * @param {Path} path
 * @param {Map<number, number>} newCodes By the old code of each answer that stays.
 */
function recodingWithin(table, path, newCodes) {
  const recode = (/** @type {unknown} */ list) => unlessEmpty(listOf(list).flatMap((code) => newCodes.get(code) ?? []));
  return [
    ...CODE_LISTS.filter((key) => table[key]).map((key) => setting([...path, key], recode(table[key]))),
    ...Object.entries(tableOf(table.nets)).map(([name, net]) => setting([...path, 'nets', name], recode(net))),
    ...('expect' in table ? [setting([...path, 'expect'], newCodes.get(table.expect))] : []),
  ];
}

/**
 * `formerly` may name only labels that are on offer.
 * @param {Table} table
 * @param {Path} path
 * @param {unknown[]} labels
 */
function keepingFormerly(table, path, labels) {
  const offered = labels.flatMap((label) => (isTable(label) ? Object.values(label) : [label]));
  const stale = Object.entries(tableOf(table.formerly)).filter(([, present]) => !offered.includes(present));
  return stale.map(([old]) => setting([...path, 'formerly', old], undefined));
}

/**
 * A test of a removed answer alone is left with no codes, so that it shows as an error and is not quietly dropped.
 * @param {Table} survey
 * @param {Path[]} users
 * @param {Map<number, number>} newCodes
 */
function recodingTests(survey, users, newCodes) {
  const ids = new Set(users.flatMap((path) => idsOf(valueAt(survey, path))));
  const tests = testsOf(survey).filter(({ subject }) => subject && ids.has(subject));
  return tests.flatMap(({ path, test }) =>
    ['is', 'is_not'].flatMap((key) => {
      const codes = listOf(test[key]).flatMap((code) => newCodes.get(code) ?? []);
      return key in test && String(codes) !== String(test[key]) ? [setting([...path, key], codes)] : [];
    }),
  );
}
