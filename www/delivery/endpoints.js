// What each kind of endpoint is sent, and what its reply means.

/** @import { Endpoint, InterviewRecord } from '../package/interview.js' */
/** @import { Reply } from './request.js' */
import { requestWithin } from './request.js';

/**
 * @typedef {Endpoint & { url: string, fewUploads?: boolean }} Route An endpoint with a full address.
 * @typedef {{ state: 'sent' | 'waiting' | 'refused', reason?: string, retryAfter?: number }} Outcome
 *
 * @typedef {object} Protocol How to talk to one kind of endpoint.
 * @property {(record: InterviewRecord, route: Route) => unknown} [wrap] The request's body, if not the bare record.
 * @property {boolean} [givesReceipt] Whether it answers `{ "stored": true }`.
 * @property {(reply: Reply) => Outcome['state']} judge Only a fault in the record itself is a refusal. A wrong key,
 *   a setting or a paused project can be mended, so the record waits.
 */

const DATAPIPE_URL = 'https://pipe.jspsych.org/api/data/';
const COLLECTOR_PATH = 'api/interviews';
/** The requests that outlive a page share 64 KiB. */
const KEEPALIVE_BYTES = 30_000;
const POST_SECONDS = 45;
const MAX_REASON_LENGTH = 300;
const CONFLICT = 409;
const TOO_LARGE = 413;
const BAD_RECORD = [400, 422];
/** PostgreSQL's code for a key that a table already holds. */
const UNIQUE_VIOLATION = '23505';

/** @type {Protocol} */
const WITH_RECEIPT = {
  givesReceipt: true,
  judge({ response, json }) {
    if (response.ok && json?.stored === true) return 'sent';
    // Apps Script answers 200 whatever happened.
    return (BAD_RECORD.includes(response.status) && json?.error) || json?.refused ? 'refused' : 'waiting';
  },
};

/** @type {{ [kind: string]: Protocol }} */
const PROTOCOLS = {
  collector: WITH_RECEIPT,
  'apps-script': WITH_RECEIPT,
  json: {
    judge({ response }) {
      if (response.ok || response.status === CONFLICT) return 'sent';
      return BAD_RECORD.includes(response.status) ? 'refused' : 'waiting';
    },
  },
  supabase: {
    wrap: (record) => ({ id: record.id, revision: record.revision, record }),
    judge({ response, json }) {
      if (response.ok || json?.code === UNIQUE_VIOLATION) return 'sent';
      return BAD_RECORD.includes(response.status) ? 'refused' : 'waiting';
    },
  },
  datapipe: {
    wrap: (record, route) => ({
      experimentID: route.experiment,
      filename: `${record.id}-${record.revision}.json`,
      // Its metadata need a list of trials, and its default validation needs a trial_type.
      data: JSON.stringify([{ trial_type: 'askfew', ...record }]),
    }),
    // Even INVALID_DATA comes from the experiment's settings, such as a required field.
    judge: ({ response, json }) => (response.ok || /FILE_EXISTS$/.test(json?.error) ? 'sent' : 'waiting'),
  },
};

/**
 * @param {Endpoint} endpoint As survey.toml sets it.
 * @param {string} base The address of survey.json.
 * @param {string | null} [override] An address, or "none".
 * @returns {Route}
 */
export function routeFor(endpoint, base, override) {
  let { kind } = endpoint;
  const fallback = kind === 'datapipe' ? DATAPIPE_URL : COLLECTOR_PATH;
  const url = override ? new URL(override, document.baseURI) : new URL(endpoint.url ?? fallback, base);
  if (!override && kind === 'collector' && url.pathname.endsWith('/')) url.pathname += COLLECTOR_PATH;
  if (override && kind === 'none') kind = 'collector';
  // Only a collector has the routes beside this one, and gives the collector's receipt.
  if (kind === 'collector' && !url.pathname.endsWith(`/${COLLECTOR_PATH}`)) kind = 'json';
  if (override === 'none' || !url.protocol.startsWith('http')) kind = 'none';
  // DataPipe counts each upload as one of the experiment's sessions.
  return { ...endpoint, kind, url: url.href, fewUploads: kind === 'datapipe' };
}

/**
 * @param {Route} route
 * @param {InterviewRecord} record
 * @returns {Promise<Outcome>}
 */
export async function postRecord(route, record) {
  const { wrap, givesReceipt, judge } = PROTOCOLS[route.kind];
  const body = JSON.stringify(wrap ? wrap(record, route) : record);
  // Plain text needs no preflight, which Apps Script cannot answer and a closing page has no time for.
  const headers = new Headers({ 'content-type': givesReceipt ? 'text/plain' : 'application/json' });
  for (const [name, value] of Object.entries(route.headers ?? {})) headers.set(name, value);
  const keepalive = new Blob([body]).size < KEEPALIVE_BYTES;
  // A redirect can turn the POST into a GET, whose 200 stores nothing. Only a receipt would tell the two apart.
  const redirect = givesReceipt ? 'follow' : 'manual';
  const reply = await requestWithin(route.url, POST_SECONDS, { method: 'POST', headers, body, keepalive, redirect });

  if (!reply) return { state: 'waiting', reason: 'No connection' };
  const { response } = reply;
  if (response.type === 'opaqueredirect') return { state: 'waiting', reason: 'The address redirects' };
  if (response.status === TOO_LARGE) return { state: 'refused', reason: 'The record is too large' };
  const state = isWebPage(reply) ? 'waiting' : judge(reply);
  return { state, reason: state === 'sent' ? undefined : reasonOf(reply), retryAfter: secondsToWait(response) };
}

/**
 * A static host, a Wi-Fi login or a script that failed may answer with a web page, and any status. PHP labels all
 * that it sends as HTML, so a reply that is empty or JSON is not taken for a page.
 * @param {Reply} reply
 */
function isWebPage({ response, text, json }) {
  if (!text.trim() || json !== undefined) return false;
  return /html/i.test(response.headers.get('content-type') ?? '') || /<(!doctype html|html|head|body)\b/i.test(text);
}

/**
 * Why a record was not taken, in words for a kiosk's staff.
 * @param {Reply} reply
 */
function reasonOf(reply) {
  const { response, json } = reply;
  const stated = [json?.error, json?.message].find((value) => typeof value === 'string')?.slice(0, MAX_REASON_LENGTH);
  if (!response.ok) return `Error ${response.status}: ${stated ?? (response.statusText || 'no cause was given')}`;
  if (isWebPage(reply)) return 'The address answers with a web page, such as a Wi-Fi login';
  return stated ?? 'The address answers, but does not confirm that it stored the record';
}

/**
 * `Retry-After` is either seconds or a date.
 * @param {Response} response
 */
function secondsToWait(response) {
  const wait = response.headers.get('retry-after') ?? '';
  return Number(wait) || (Date.parse(wait) - Date.now()) / 1000 || 0;
}
