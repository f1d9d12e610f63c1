// The researcher's token, which a tab keeps until it closes.

import { StudioError } from './backend.js';

const TOKEN_KEY = 'askfew-token';
const UNAUTHORIZED = 401;
/** What a proxy answers while the collector behind it is down. */
const GATEWAY_FAULTS = [502, 503, 504];

export const keptToken = () => sessionStorage.getItem(TOKEN_KEY);

/**
 * A token copied from a document may bring invisible characters, which no header can hold.
 * @param {string} token
 */
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, token.replace(/[^ -~]/g, '').trim());

export const unreachable = () => new StudioError('Unreachable', 'The server cannot be reached.');

/**
 * Calls a route under `api/admin/`. Rejects with a `StudioError` unless the status is a success.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function callAdmin(path, options = {}) {
  const headers = { ...options.headers, authorization: `Bearer ${keptToken()}` };
  const response = await fetch(`api/admin/${path}`, { ...options, headers }).catch(() => undefined);
  options.signal?.throwIfAborted();
  if (!response) throw unreachable();
  if (response.ok) return response;
  if (response.status === UNAUTHORIZED) throw new StudioError('BadToken', 'That is not this study’s token.');
  const cause = (await response.json().catch(() => undefined))?.error;
  if (!cause && GATEWAY_FAULTS.includes(response.status)) throw unreachable();
  throw new StudioError('Refused', cause ?? `The server answered ${response.status}.`);
}
