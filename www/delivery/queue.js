/** @import { QueuedRecord } from './outbox.js' */
import { covers } from './revisions.js';
import { deleteStored, readStored, writeStored } from './store.js';

/** How soon a write that failed is tried again. */
const REWRITE_MS = 5000;

/**
 * One study's records that have not been delivered: the newest revision of each, in memory and in IndexedDB.
 * Whatever is missing from IndexedDB is written again until it is there.
 */
export class RecordQueue {
  /** @type {Map<string, QueuedRecord>} By interview id. */
  #records = new Map();
  /** @type {WeakSet<QueuedRecord>} */
  #stored = new WeakSet();
  /** @type {WeakSet<QueuedRecord>} Those read from IndexedDB, which other tabs may deliver or delete. */
  #found = new WeakSet();
  /** @type {Promise<unknown>} Keeps reads and writes in order. */
  #work = Promise.resolve();
  #rewriteTimer = 0;
  #writeFailed = false;
  #onWrite;

  /** @param {() => void} onWrite Called after each try at writing. */
  constructor(onWrite) {
    this.#onWrite = onWrite;
  }

  get all() {
    return [...this.#records.values()];
  }

  get unstored() {
    return this.all.filter((queued) => !this.#stored.has(queued));
  }

  /** Whether a record is only in memory because the browser would not store it. */
  get failing() {
    return this.#writeFailed && this.unstored.length > 0;
  }

  /** @param {string} id */
  get(id) {
    return this.#records.get(id);
  }

  /** @param {QueuedRecord} queued */
  isStored(queued) {
    return this.#stored.has(queued);
  }

  /**
   * Adds a record in place of its earlier revision, or stores a change to one. Resolves once writing has been tried.
   * @param {QueuedRecord} queued
   */
  put(queued) {
    this.#records.set(queued.record.id, queued);
    this.#stored.delete(queued);
    return this.#inTurn(() => this.#write());
  }

  /**
   * A later revision of one of them stays.
   * @param {QueuedRecord[]} records
   */
  remove(records) {
    for (const { record } of records) {
      const held = this.get(record.id);
      if (held && covers(record, held.record)) this.#records.delete(record.id);
    }
    return this.#inTurn(() => deleteStored(records));
  }

  /**
   * Catches up with what earlier visits and other tabs have done.
   * @param {string} source The study's name in IndexedDB.
   * @returns {Promise<QueuedRecord[]>} The stored records that have another name.
   */
  refresh(source) {
    return this.#inTurn(async () => {
      const stored = await readStored();
      const own = stored?.filter((one) => one.source === source) ?? [];
      const ids = new Set(own.map(({ record }) => record.id));
      for (const queued of this.all.filter(({ record }) => !ids.has(record.id))) {
        if (stored && this.#found.has(queued)) this.#records.delete(queued.record.id);
        else this.#stored.delete(queued);
      }
      for (const queued of own) {
        const { id } = queued.record;
        if (covers(this.get(id)?.record, queued.record)) continue;
        this.#records.set(id, queued);
        this.#stored.add(queued);
        this.#found.add(queued);
      }
      await this.#write();
      return stored?.filter((one) => one.source !== source) ?? [];
    });
  }

  /**
   * @template Result
   * @param {() => Promise<Result>} work
   */
  #inTurn(work) {
    const result = this.#work.then(work);
    this.#work = result;
    return result;
  }

  async #write() {
    const records = this.unstored;
    if (!records.length) return;
    clearTimeout(this.#rewriteTimer);
    this.#writeFailed = !(await writeStored(records));
    if (this.#writeFailed) this.#rewriteTimer = setTimeout(() => this.#inTurn(() => this.#write()), REWRITE_MS);
    else records.forEach((queued) => this.#stored.add(queued));
    this.#onWrite();
  }
}
