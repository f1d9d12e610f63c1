/** @import { Study } from '../study/study.js' */
import { callAdmin } from '../backend/token.js';
import { tableOf } from './document.js';

/** @type {WeakSet<Study>} Those that a collector is known to have interviews of. */
const answered = new WeakSet();

/**
 * Whether there may be results for an edit to split. A collector that takes every record knows, and any other
 * published survey may have been answered.
 * @param {Study} study
 */
export async function isFielded(study) {
  const { versions, live_version } = study.overview;
  const { kind = 'collector', url } = tableOf(study.survey.document?.endpoint);
  if (live_version === null || kind !== 'collector' || url) return versions.length > 0 || live_version !== null;
  if (answered.has(study)) return true;
  const progress = await callAdmin('progress').then(
    (response) => response.json(),
    () => undefined,
  );
  if (progress?.started) answered.add(study);
  return progress?.started !== 0;
}
