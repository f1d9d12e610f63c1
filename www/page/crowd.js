// The crowd block's calls to the collector. None of them can strand a respondent.

/** @import { Route } from '../delivery/endpoints.js' */
/** @import { Snapshot } from '../package/interview.js' */
import { requestWithin } from '../delivery/request.js';
import { recall, remember } from './storage.js';

const SNAPSHOT_SECONDS = 4;
const ASK_AGAIN_MS = 400;

/**
 * @param {string | URL} url
 * @returns {Promise<Snapshot | undefined>}
 */
async function snapshotAt(url) {
  const json = (await requestWithin(url, SNAPSHOT_SECONDS))?.json;
  return Array.isArray(json?.items) ? json : undefined;
}

/**
 * The collector's snapshot, else the site's, else the last one seen.
 * @param {Route} route
 * @param {string} base The address of survey.json.
 * @param {Snapshot} [packed] The site's snapshot, where the page carries it.
 * @returns {Promise<Snapshot>}
 */
export async function newestSnapshot(route, base, packed) {
  const key = `crowd ${base}`;
  const collecting = route.kind === 'collector';
  let snapshot = collecting ? await snapshotAt(new URL('crowd', route.url)) : undefined;
  if (!snapshot) {
    const [published, last] = [packed ?? (await snapshotAt(new URL('crowd.json', base))), recall(key)];
    // A collector moves on after its site is published.
    snapshot = !published || (collecting && last?.snapshot > published.snapshot) ? last : published;
  }
  remember(key, snapshot);
  return snapshot ?? { snapshot: 0, items: [] };
}

/**
 * The item made from an open answer, `null` if none came of it, or the respondent's own words if no reply comes in time.
 * @param {Route} route
 * @param {{ key: string, question: string, text: string }} submission
 * @param {number} seconds
 * @returns {Promise<string | null>}
 */
export async function wordingFor(route, submission, seconds) {
  if (route.kind !== 'collector') return submission.text;
  const deadline = Date.now() + seconds * 1000;
  const ask = () =>
    requestWithin(new URL('crowd/text', route.url), (deadline - Date.now()) / 1000, {
      method: 'POST',
      body: JSON.stringify(submission),
    });
  let reply = await ask();
  while (reply?.response.status === 202 && Date.now() + ASK_AGAIN_MS < deadline) {
    await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    reply = await ask();
  }
  const wording = reply?.response.status === 200 ? reply.json?.text : undefined;
  return wording === null || typeof wording === 'string' ? wording : submission.text;
}
