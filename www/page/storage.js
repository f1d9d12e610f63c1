// Web storage that does nothing where the browser forbids it.

import { parsedOrNothing } from '../delivery/request.js';

/** @typedef {'localStorage' | 'sessionStorage'} Area */

/**
 * @param {string} key
 * @param {Area} area
 */
export function recall(key, area = 'localStorage') {
  try {
    return parsedOrNothing(window[area].getItem(`askfew ${key}`));
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {unknown} value `undefined` removes it.
 * @param {Area} area
 */
export function remember(key, value, area = 'localStorage') {
  try {
    if (value === undefined) window[area].removeItem(`askfew ${key}`);
    else window[area].setItem(`askfew ${key}`, JSON.stringify(value));
  } catch {
    // The survey still runs, though it cannot resume.
  }
}
