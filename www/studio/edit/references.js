// The places in a survey that name a question or its codes, and the edits that keep them true.

/** @import { Edit, Path } from '../protocol.js' */
/** @import { Table } from './document.js' */
import { entriesOf, isTable, listOf, setting, tableOf, unlessEmpty, valueAt } from './document.js';

/** The keys whose values respondents read, alone or in a list. */
const TEXT_KEYS = new Set(['title', 'text', 'hint', 'alt', 'labels', 'opt_outs']);
/** Tables whose keys are the author's own, and so may look like those. */
const FREE_TABLES = new Set(['formerly', 'nets', 'weighting', 'endpoint', 'variables', 'topics', 'pipeline']);

/**
 * Every single test in the survey's conditions, with the question that it tests.
 * @param {Table} survey
 */
export function testsOf(survey) {
  /** @type {(path: Path, self?: string) => { path: Path, test: Table, subject?: string }[]} */
  const within = (path, self) => {
    const test = valueAt(survey, path);
    if (!isTable(test)) return [];
    const parts = ['all', 'any'].flatMap((key) =>
      listOf(test[key]).flatMap((_, at) => within([...path, key, at], self)),
    );
    return [{ path, test, subject: test.question ?? (test.parameter ? undefined : self) }, ...parts];
  };
  return [
    ...entriesOf(survey).flatMap(({ path, entry }) => [
      ...within([...path, 'show_if']),
      ...within([...path, 'screen_out_if'], entry.id),
    ]),
    ...listOf(survey.quota).flatMap((_, at) => within(['quota', at, 'when'])),
  ];
}

/**
 * The paths of all the survey's own words.
 * @param {Table} survey
 * @returns {Path[]}
 */
export function textPaths(survey) {
  /** @type {(value: unknown, path: Path) => Path[]} */
  const within = (value, path) => {
    if (Array.isArray(value)) return value.flatMap((item, at) => within(item, [...path, at]));
    const isNamedSet = path.length === 1 && path[0] === 'options';
    return Object.entries(tableOf(value)).flatMap(([key, inner]) => {
      const here = [...path, key];
      if (isNamedSet) return within(inner, here);
      if (FREE_TABLES.has(key)) return [];
      if (!TEXT_KEYS.has(key) && path[0] !== 'interface') return within(inner, here);
      return Array.isArray(inner) ? inner.map((_, at) => [...here, at]) : [here];
    });
  };
  return within(survey, []);
}

/**
 * The lists that hold ids of questions.
 * @param {Table} survey
 * @returns {Path[]}
 */
const idLists = (survey) => [
  ['adaptive', 'short_form'],
  ...listOf(survey.scale).flatMap((_, at) => ['questions', 'reversed'].map((key) => ['scale', at, key])),
];

/**
 * Takes questions out of scales and the short form. Conditions are left to the author, and show as errors.
 * @param {Table} survey
 * @param {string[]} ids
 */
export const forgetting = (survey, ids) =>
  idLists(survey).flatMap((path) => {
    const list = listOf(valueAt(survey, path));
    const kept = list.filter((id) => !ids.includes(id));
    return kept.length < list.length ? [setting(path, unlessEmpty(kept))] : [];
  });

/**
 * Gives a question another id, wherever it is named.
 * @param {Table} survey
 * @param {string} old
 * @param {string} id
 * @returns {Edit[]}
 */
export function renaming(survey, old, id) {
  const names = [
    ['participant_id'],
    ...['base', 'strata', 'clusters'].map((key) => ['weighting', key]),
    ...listOf(survey.covariate).map((_, at) => ['covariate', at, 'id']),
    ...testsOf(survey).map(({ path }) => [...path, 'question']),
    ...idLists(survey).flatMap((path) => listOf(valueAt(survey, path)).map((_, at) => [...path, at])),
  ];
  const edits = names.filter((path) => valueAt(survey, path) === old).map((path) => setting(path, id));
  for (const path of textPaths(survey)) {
    const text = valueAt(survey, path);
    const wordings = isTable(text) ? Object.keys(text).map((language) => [...path, language]) : [path];
    for (const place of wordings) {
      const words = String(valueAt(survey, place));
      if (words.includes(`{${old}}`)) edits.push(setting(place, words.split(`{${old}}`).join(`{${id}}`)));
    }
  }
  const targets = survey.weighting?.targets?.[old];
  if (targets)
    edits.push(setting(['weighting', 'targets', old], undefined), setting(['weighting', 'targets', id], targets));
  return edits;
}
