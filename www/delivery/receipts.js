// Which records an endpoint has acknowledged, so that a reload or another tab need not ask it again.

/** @import { InterviewRecord } from '../package/interview.js' */
import { recall, remember } from '../page/storage.js';

/** @typedef {Pick<InterviewRecord, 'id' | 'revision'>} Receipt */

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
  add({ id, revision }) {
    /** @param {Receipt[]} receipts */
    const extended = (receipts) =>
      [...receipts.filter((other) => other.id !== id || other.revision > revision), { id, revision }].slice(
        -MOST_RECEIPTS,
      );
    this.#own = extended(this.#own);
    remember(this.#key, extended(this.#stored()));
  }

  /**
   * Whether the endpoint has this revision or a later one.
   * @param {Receipt} record
   */
  cover({ id, revision }) {
    return [...this.#own, ...this.#stored()].some((receipt) => receipt.id === id && receipt.revision >= revision);
  }

  /** @returns {Receipt[]} */
  #stored() {
    return recall(this.#key) ?? [];
  }
}
