// What each kind of endpoint is sent, and what its reply means.

/** @import { Endpoint, InterviewRecord } from '../package/interview.js' */
import { requestWithin } from './request.js';

/**
 * @typedef {Endpoint & { url: string }} Route An endpoint with a full address.
 * @typedef {{ state: 'sent' | 'waiting' | 'refused', reason?: string, retryAfter?: number }} Outcome
 */

const DATAPIPE_URL = 'https://pipe.jspsych.org/api/data/';
// The requests that outlive a page share 64 KiB.
const KEEPALIVE_BYTES = 30_000;

/**
 * @param {Endpoint} endpoint As survey.toml sets it.
 * @param {string} base The address of survey.json.
 * @param {string | null} [override] An address, or "none".
 * @returns {Route}
 */
export function routeFor(endpoint, base, override) {
  let { kind } = endpoint;
  const fallback = kind === 'datapipe' ? DATAPIPE_URL : 'api/interviews';
  const url = override ? new URL(override, document.baseURI) : new URL(endpoint.url ?? fallback, base);
  if (!override && kind === 'collector' && url.pathname.endsWith('/')) url.pathname += fallback;
  if (override && kind === 'none') kind = 'collector';
  // Only a collector has the routes beside this one, and gives the collector's receipt.
  if (kind === 'collector' && !url.pathname.endsWith('/api/interviews')) kind = 'json';
  if (override === 'none' || !url.protocol.startsWith('http')) kind = 'none';
  return { ...endpoint, kind, url: url.href };
}

/**
 * Whether the researcher has closed the study. Only a collector that is in reach can say so.
 * @param {Route} route
 */
export const isClosed = async ({ kind, url }) =>
  kind === 'collector' && (await requestWithin(new URL('status', url), 30))?.json?.closed === true;

/**
 * @param {Route} route
 * @param {InterviewRecord} record
 */
function envelope({ kind, experiment }, record) {
  const { id, revision } = record;
  if (kind === 'supabase') return { id, revision, record };
  if (kind !== 'datapipe') return record;
  // DataPipe's default validation wants a trial_type.
  return {
    experimentID: experiment,
    filename: `${id}-${revision}.json`,
    data: JSON.stringify({ trial_type: 'askfew', ...record }),
  };
}

/**
 * Only a fault in the record itself is a refusal. A wrong key or a paused project can be mended, so they wait.
 * @param {Route['kind']} kind
 * @param {{ response: Response, text: string, json: any }} reply
 * @returns {Outcome['state']}
 */
function verdict(kind, { response: { ok, status }, text, json }) {
  const faulty = [400, 413, 422].includes(status);
  if (kind === 'collector' || kind === 'apps-script') {
    if (ok && json?.stored === true) return 'sent';
    // Apps Script answers 200 whatever happened.
    return (faulty && json?.error) || status === 413 || json?.refused ? 'refused' : 'waiting';
  }
  // A static host or a Wi-Fi login may answer any address with a web page.
  if (ok) return /^\s*<(!doctype html|html|head|body)/i.test(text) ? 'waiting' : 'sent';
  if (kind === 'datapipe') {
    if (/FILE_EXISTS$/.test(json?.error)) return 'sent';
    return json?.error === 'INVALID_DATA' || status === 413 ? 'refused' : 'waiting';
  }
  if (status === 409 && (kind === 'json' || json?.code === '23505')) return 'sent';
  return faulty ? 'refused' : 'waiting';
}

/**
 * @param {Route} route
 * @param {InterviewRecord} record
 * @returns {Promise<Outcome>}
 */
export async function postRecord(route, record) {
  const body = JSON.stringify(envelope(route, record));
  // Plain text needs no preflight, which Apps Script cannot answer and a closing page has no time for.
  const plain = route.kind === 'collector' || route.kind === 'apps-script';
  const headers = new Headers({ 'content-type': plain ? 'text/plain' : 'application/json' });
  for (const [name, value] of Object.entries(route.headers ?? {})) headers.set(name, value);
  const keepalive = new Blob([body]).size < KEEPALIVE_BYTES;
  // A redirect can turn the POST into a GET, whose 200 stores nothing. Only a receipt would tell the two apart.
  const redirect = plain ? 'follow' : 'manual';
  const reply = await requestWithin(route.url, 45, { method: 'POST', headers, body, keepalive, redirect });
  if (!reply) return { state: 'waiting', reason: 'No connection' };
  if (reply.response.type === 'opaqueredirect') return { state: 'waiting', reason: 'The address redirects' };
  const { response, json } = reply;
  const wait = response.headers.get('retry-after') ?? '';
  return {
    state: verdict(route.kind, reply),
    reason: `${response.status} ${json?.error ?? json?.message ?? response.statusText}`.slice(0, 300),
    retryAfter: Number(wait) || (Date.parse(wait) - Date.now()) / 1000 || 0,
  };
}
