// The files of a published study.

/** @import { Study } from '../engine/study.js' */
/** @import { InterviewRecord, Survey } from '../package/interview.js' */
import { requestWithin } from '../delivery/request.js';
import { loadStudy } from '../engine/load.js';
import { hasReplies } from './interviewer.js';

/**
 * @typedef {object} Opening A version without its questions and its model, which is all that the welcome and the
 *   consent need. It is small at any size of bank, and needs no wasm.
 * @property {string} id The study's.
 * @property {string} version
 * @property {Survey} survey
 */

const FETCH_SECONDS = 30;

/**
 * The newest version's opening, whatever a cache holds. Nothing if the site has none.
 * @param {string} base The address of survey.json.
 * @returns {Promise<Opening | undefined>}
 */
export async function fetchOpening(base) {
  if (!new URL(base).pathname.endsWith('/survey.json')) return undefined;
  const opening = (await requestWithin(new URL('opening.json', base), FETCH_SECONDS))?.json;
  return opening?.survey && opening;
}

/**
 * An earlier version of the study at this address, or nothing if it has no such version.
 * @param {string} version
 * @param {string} base
 */
export async function fetchVersion(version, base) {
  const reply = await requestWithin(new URL(`versions/${version}.json`, base), FETCH_SECONDS);
  // A network fault must not cost the respondent their place.
  if (!reply || reply.response.status >= 500) throw new Error(`Version ${version} could not be fetched.`);
  return reply.json?.version === version ? reply.json : undefined;
}

/**
 * The version to resume a record on, if it should be resumed. One with no answers yet, or a preview,
 * gives way to a new version.
 * @param {InterviewRecord} saved
 * @param {Study} newest
 * @param {string} base
 */
export async function studyOfRecord(saved, newest, base) {
  if (saved.version === newest.version) return newest;
  if (saved.preview || !(saved.finished || hasReplies(saved))) return undefined;
  const published = await fetchVersion(saved.version, base);
  return published && loadStudy({ ...published, study: newest.id });
}
