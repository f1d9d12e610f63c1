/** @import { Route } from './endpoints.js' */
import { requestWithin } from './request.js';

const STATUS_SECONDS = 30;

/** @type {Map<string, string[]>} By endpoint. A kiosk that loses its network goes on with what it last heard. */
const lastFullQuotas = new Map();

/** @param {Route} route */
export const fullQuotas = ({ url }) => lastFullQuotas.get(url) ?? [];

/**
 * Asks whether the researcher has closed the study, and notes which quotas are full. Only a collector that is in reach can say.
 * @param {Route} route
 * @returns {Promise<{ closed: boolean } | undefined>}
 */
export async function studyStatus({ kind, url }) {
  if (kind !== 'collector') return undefined;
  const status = (await requestWithin(new URL('status', url), STATUS_SECONDS))?.json;
  if (typeof status?.closed !== 'boolean') return undefined;
  lastFullQuotas.set(url, status.full_quotas ?? []);
  return { closed: status.closed };
}
