// Which records an endpoint has acknowledged, so that a reload or another tab need not ask it again.

/** @import { InterviewRecord } from '../package/interview.js' */
import { recall, remember } from '../page/storage.js';
import { covers } from './revisions.js';

/** @typedef {Pick<InterviewRecord, 'id' | 'revision' | 'finished'>} Receipt */

/** A receipt that has dropped off the list costs only a second upload, which endpoints store once. */
const MOST_RECEIPTS = 100;

export class Receipts {
  #key;
  /** @type {Receipt[]} This tab's own, for a browser that stores nothing. */
  #own = [];

  /** @param {string} source The outbox's name. */
  constructor(source) {
    this.#key = `receipts ${source}`;
  }

  /** @param {Receipt} record */
  add({ id, revision, finished }) {
    const receipt = { id, revision, finished };
    /** @param {Receipt[]} receipts */
    const extended = (receipts) => {
      const others = receipts.filter((other) => other.id !== id || !covers(receipt, other));
      return [...others, receipt].slice(-MOST_RECEIPTS);
    };
    this.#own = extended(this.#own);
    remember(this.#key, extended(this.#stored()));
  }

  /**
   * Whether the endpoint has this revision or a later one.
   * @param {Receipt} record
   */
  cover(record) {
    return [...this.#own, ...this.#stored()].some((receipt) => receipt.id === record.id && covers(receipt, record));
  }

  /** @returns {Receipt[]} */
  #stored() {
    return recall(this.#key) ?? [];
  }
}
