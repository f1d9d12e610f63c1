/** @import { InterviewRecord } from '../package/interview.js' */
import { recall, remember } from './storage.js';

const RESUME_DAYS = 7;

/** The keys of interviews that ended since this page loaded. An element added after that starts afresh. */
const endedHere = new Set();

/**
 * Where a respondent got to. It is written at once, which IndexedDB cannot promise before a reload. A finished
 * interview is kept only for its tab, so that a reload shows the closing screen and a new visit starts afresh,
 * unless it is held.
 */
export class Bookmark {
  #key;

  /** @param {unknown[]} identity All that tells this respondent's survey from another in the same browser. */
  constructor(identity) {
    this.#key = JSON.stringify(identity);
  }

  /** @returns {InterviewRecord | undefined} */
  read() {
    const open = recall(this.#key);
    if (open?.log && Date.now() - Date.parse(open.started) < RESUME_DAYS * 864e5) return open;
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
    return visit?.type === 'navigate' || endedHere.has(this.#key) ? undefined : recall(this.#key, 'sessionStorage');
  }

  /** @param {InterviewRecord} [record] Nothing clears it. */
  write(record) {
    if (record?.finished) endedHere.add(this.#key);
    remember(this.#key, record?.finished ? undefined : record);
    remember(this.#key, record?.finished ? record : undefined, 'sessionStorage');
  }

  /**
   * Keeps a finished interview for a later visit too, until the next `write`.
   * @param {InterviewRecord} record
   */
  hold(record) {
    remember(this.#key, record);
  }

  /**
   * Whether another tab has taken this interview further, or to its end.
   * @param {InterviewRecord} record As this tab last wrote it.
   */
  overtaken({ id, revision }) {
    const stored = recall(this.#key);
    return stored?.id !== id || stored.revision > revision;
  }
}
