/** @typedef {{ response: Response, text: string, json: any }} Reply */

/**
 * Fetches and reads a reply within a time limit, since a poor network hangs more often than it fails.
 * @param {string | URL} url
 * @param {number} seconds
 * @param {RequestInit} [options]
 * @returns {Promise<Reply | undefined>} Nothing if no reply came.
 */
export async function requestWithin(url, seconds, options) {
  const control = new AbortController();
  const timer = setTimeout(() => control.abort(), seconds * 1000);
  try {
    const response = await fetch(url, { cache: 'no-store', ...options, signal: control.signal });
    const text = await response.text();
    return { response, text, json: parsedOrNothing(text) };
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** @param {string | null | undefined} text */
export function parsedOrNothing(text) {
  try {
    return JSON.parse(text ?? '') ?? undefined;
  } catch {
    return undefined;
  }
}
