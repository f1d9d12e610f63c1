// A pilot that holds words is read by the labels, so rewording one would leave its answers unread.

/** @import { Column, Edit, Path } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
/** @import { Table } from './document.js' */
import { holderOfAnswers, usersOf } from './answers.js';
import { choicesOf, inherited, listOf, setting, valueAt } from './document.js';

/** @type {WeakMap<Study, { pilot: string, columns: Set<string> }>} */
const known = new WeakMap();

/** @param {Column} column */
const holdsWords = ({ values }) =>
  values.some(({ value, meaning }) => meaning === 'answer' && typeof value === 'string');

/**
 * The names of the pilot's columns that hold words. The set is filled once the pilot has been read.
 * @param {Study} study
 */
export function wordedColumns(study) {
  const { pilot } = study.overview;
  const last = known.get(study);
  if (last && last.pilot === pilot) return last.columns;
  /** @type {Set<string>} */
  const columns = new Set();
  if (!pilot) return columns;
  known.set(study, { pilot, columns });
  study.call('columns').then(
    ({ reply }) => {
      for (const { id, heading } of reply.columns.filter(holdsWords)) columns.add(id).add(heading);
    },
    () => known.delete(study),
  );
  return columns;
}

/**
 * Writes down the words that the pilot holds for a question's answers, before those change.
 * @param {Table} survey
 * @param {Path} path
 * @param {Set<string>} worded
 * @returns {Edit[]}
 */
export function pinningLabels(survey, path, worded) {
  const holder = holderOfAnswers(survey, path);
  const users = usersOf(survey, holder);
  const exposed = users.filter((user) => {
    const entry = valueAt(survey, user);
    const names = [entry, ...listOf(entry.rows)].map(({ id, column }) => column ?? id);
    return !entry.columns && !inherited(survey, entry, 'pilot_codes') && names.some((name) => worded.has(name));
  });
  const labels = choicesOf(survey, valueAt(survey, path)).map(({ label }) => label);
  return (exposed.length === users.length ? [holder] : exposed).map((table) =>
    setting([...table, 'pilot_codes'], labels),
  );
}
