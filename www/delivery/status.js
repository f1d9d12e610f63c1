/** @import { Route } from './endpoints.js' */
import { requestWithin } from './request.js';

const STATUS_SECONDS = 30;

/**
 * Whether the researcher has closed the study, and which quotas are full. Only a collector that is in reach can say.
 * @param {Route} route
 * @returns {Promise<{ closed: boolean, fullQuotas: string[] } | undefined>}
 */
export async function studyStatus({ kind, url }) {
  if (kind !== 'collector') return undefined;
  const status = (await requestWithin(new URL('status', url), STATUS_SECONDS))?.json;
  if (typeof status?.closed !== 'boolean') return undefined;
  return { closed: status.closed, fullQuotas: status.full_quotas ?? [] };
}
