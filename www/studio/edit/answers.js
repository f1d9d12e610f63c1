// Edits of a question's answers. Whatever names an answer by its code or its place follows it.

/** @import { Edit, Json, Path } from '../protocol.js' */
/** @import { Table } from './document.js' */
import { choicesOf, entriesOf, idsOf, inherited, isTable, listOf } from './document.js';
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
 * Rewords one answer. Any earlier label that meant the same still does.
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
  const edits = [setting([...holder, 'labels', place], label)];
  if (!table.formerly) return edits;
  const wordings = (/** @type {unknown} */ text) => (isTable(text) ? Object.values(text) : [text]);
  const before = wordings(table.labels[place]);
  const after = wordings(label);
  const follow = (/** @type {unknown} */ present) => after[before.indexOf(present)] ?? present;
  const formerly = Object.entries(table.formerly).map(([old, present]) => [old, follow(present)]);
  return [...edits, setting([...holder, 'formerly'], Object.fromEntries(formerly))];
}

/**
 * Adds, removes or moves answers. A scale's codes must rise, so they stay in order and the labels move over them.
 * Any other answer keeps its code.
 * @param {Table} survey
 * @param {Path} path The question's.
 * @param {(number | { label: string })[]} order Each answer's earlier place, or a new answer.
 * @param {boolean} hasPilot
 * @returns {Edit[]}
 */
export function rearranging(survey, path, order, hasPilot) {
  const holder = holderOfAnswers(survey, path);
  const entry = valueAt(survey, path);
  const choices = choicesOf(survey, entry);
  const oldCodes = choices.map(({ code }) => code);
  let highest = oldCodes.length ? Math.max(...oldCodes) : 0;
  const ownCodes = order.map((from) => (typeof from === 'number' ? oldCodes[from] : ++highest));
  const isScale = ['single', 'grid'].includes(entry.type ?? 'single') && inherited(survey, entry, 'ordered') !== false;
  const codes = isScale ? ownCodes.toSorted((a, b) => a - b) : ownCodes;
  const recoding = new Map(ownCodes.map((code, place) => [code, codes[place]]));

  const labels = inherited(survey, entry, 'labels') ?? choices.map(({ label }) => label);
  const newLabels = order.map((from) => (typeof from === 'number' ? labels[from] : from.label));
  const areUsual = !inherited(survey, entry, 'codes') && codes.every((code, place) => code === place + 1);
  const edits = [
    setting([...holder, 'labels'], newLabels),
    setting([...holder, 'codes'], areUsual ? undefined : codes),
  ];

  const users = usersOf(survey, holder);
  const tables = holder[0] === 'options' ? [holder, ...users] : users;
  for (const place of tables) {
    const table = valueAt(survey, place);
    for (const key of place === holder ? ['pilot_codes', 'columns'] : ['pilot_codes', 'columns', 'codes']) {
      const list = place === holder ? inherited(survey, table, key) : table[key];
      const fresh = (/** @type {number} */ at) => (key === 'codes' ? ownCodes[at] : `new_${ownCodes[at]}`);
      const moved = list && order.map((from, at) => (typeof from === 'number' ? list[from] : fresh(at)));
      if (moved) edits.push(setting([...place, key], moved));
    }
    edits.push(...recodingWithin(table, place, recoding), ...keepingFormerly(table, place, newLabels));
  }
  edits.push(...recodingTests(survey, users, recoding));

  if (!hasPilot || entry.columns || holder[0] === 'crowd') return edits;
  // The pilot still holds the old codes.
  const pilotCodes = inherited(survey, entry, 'pilot_codes');
  if (!pilotCodes && String(codes) !== String(ownCodes)) edits.push(setting([...holder, 'pilot_codes'], ownCodes));
  const dropped = (pilotCodes ?? oldCodes).filter(
    (/** @type {unknown} */ _, /** @type {number} */ at) => !order.includes(at),
  );
  if (dropped.length)
    edits.push(setting([...holder, 'missing'], [...listOf(valueAt(survey, holder).missing), ...dropped]));
  return edits;
}

/**
 * @param {Table} table
 * @param {Path} path
 * @param {Map<number, number>} recoding From the old code of each answer that stays.
 */
function recodingWithin(table, path, recoding) {
  const recode = (/** @type {unknown} */ list) => unlessEmpty(listOf(list).flatMap((code) => recoding.get(code) ?? []));
  return [
    ...CODE_LISTS.filter((key) => table[key]).map((key) => setting([...path, key], recode(table[key]))),
    ...Object.entries(tableOf(table.nets)).map(([name, net]) => setting([...path, 'nets', name], recode(net))),
    ...('expect' in table ? [setting([...path, 'expect'], recoding.get(table.expect))] : []),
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
 * A test of a removed answer alone keeps its code, so that it shows as an error and is not quietly dropped.
 * @param {Table} survey
 * @param {Path[]} users
 * @param {Map<number, number>} recoding
 */
function recodingTests(survey, users, recoding) {
  const ids = new Set(users.flatMap((path) => idsOf(valueAt(survey, path))));
  const tests = testsOf(survey).filter(({ subject }) => subject && ids.has(subject));
  return tests.flatMap(({ path, test }) =>
    ['is', 'is_not'].flatMap((key) => {
      const codes = listOf(test[key]).flatMap((code) => recoding.get(code) ?? []);
      return codes.length && String(codes) !== String(test[key]) ? [setting([...path, key], codes)] : [];
    }),
  );
}
