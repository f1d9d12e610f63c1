/** @import { InterviewRecord } from '../package/interview.js' */
/** @import { Outcome, Route } from './endpoints.js' */
import { postRecord } from './endpoints.js';
import { shelve, shelvedParcels, unshelve } from './shelf.js';

/**
 * @typedef {object} Parcel The newest revision of one interview that no endpoint has acknowledged.
 * @property {InterviewRecord} record
 * @property {string} source Names the study, since one origin may host several.
 * @property {Route} route
 * @property {number} due When to send it.
 * @property {number} failures
 * @property {boolean} [refused] Set aside: kept, and not sent again unless staff ask.
 * @property {string} [reason] Why the last try failed.
 *
 * @typedef {(parcel: Parcel, state: Outcome['state']) => void} Watcher
 */

/** After this many failures in a row the endpoint is taken to be down, and all its parcels wait. */
const OUTAGE = 4;

/**
 * Milliseconds. The jitter keeps a classroom from retrying in step.
 * @param {number} failures
 */
const backoff = (failures) => Math.min(2 ** failures, 120) * 500 * (0.5 + Math.random() / 2);

/** Records are stored before they are sent, and leave only once acknowledged. */
class Outbox {
  /** @type {Map<string, Parcel>} */
  parcels = new Map();
  /** @type {Set<Watcher>} */
  watchers = new Set();
  /** Whether the last write reached IndexedDB. */
  durable = true;
  /** @type {Map<string, { failures: number, until: number, busy: boolean }>} By address. */
  #lines = new Map();
  /** @type {Set<Parcel>} */
  #storing = new Set();
  /** @type {Set<Parcel>} */
  #sending = new Set();
  /** @type {Promise<unknown>} Keeps writes in order. */
  #writes;
  #timer = 0;

  constructor() {
    this.ready = this.#writes = shelvedParcels().then((parcels) => {
      for (const parcel of parcels) {
        if (this.#isNewest(parcel)) this.parcels.set(parcel.record.id, { ...parcel, due: 0, failures: 0 });
      }
    });
    addEventListener('online', () => this.hurry());
    addEventListener('pagehide', () => this.#lastCall());
    document.addEventListener('visibilitychange', () => document.hidden && this.#lastCall());
  }

  /** Whether the page could close now and lose nothing. */
  get stored() {
    return !this.parcels.size || (this.durable && !this.#storing.size);
  }

  /**
   * Starts sending what earlier visits left, to the study's endpoint as it is now.
   * @param {string} source
   * @param {Route} route
   */
  async adopt(source, route) {
    await this.ready;
    for (const parcel of this.parcels.values()) if (parcel.source === source) parcel.route = route;
    this.#pump();
  }

  /**
   * Resolves once the record is stored.
   * @param {InterviewRecord} record
   * @param {string} source
   * @param {Route} route
   * @param {number} seconds How long it may wait for a later revision to replace it.
   */
  async add(record, source, route, seconds) {
    const earlier = this.parcels.get(record.id);
    const held = earlier && !earlier.refused && !earlier.failures && !this.#sending.has(earlier);
    const due = Math.min(Date.now() + seconds * 1000, held ? earlier.due : Infinity);
    /** @type {Parcel} */
    const parcel = { record, source, route, due, failures: 0 };
    if (!this.#isNewest(parcel)) return;
    this.parcels.set(record.id, parcel);
    this.#storing.add(parcel);
    await this.#write(async () => {
      // Where storage is slow, a later revision must not queue behind those that it replaces.
      if (this.parcels.get(record.id) === parcel) this.durable = await shelve(parcel);
    });
    this.#storing.delete(parcel);
    this.#pump();
  }

  /**
   * Sends everything now.
   * @param {boolean} [evenRefused]
   */
  hurry(evenRefused) {
    for (const line of this.#lines.values()) line.until = 0;
    for (const parcel of this.parcels.values()) {
      parcel.due = 0;
      if (evenRefused) parcel.refused = false;
    }
    this.#pump();
  }

  /** @param {Parcel} parcel */
  remove(parcel) {
    if (this.parcels.get(parcel.record.id) === parcel) this.parcels.delete(parcel.record.id);
    return this.#write(() => unshelve(parcel));
  }

  /** @param {Parcel} parcel */
  #isNewest({ record }) {
    return record.revision >= (this.parcels.get(record.id)?.record.revision ?? 0);
  }

  /** @param {() => Promise<unknown>} work */
  #write(work) {
    return (this.#writes = this.#writes.then(work));
  }

  #sendable() {
    return [...this.parcels.values()].filter((parcel) => !parcel.refused && parcel.route.kind !== 'none');
  }

  /** @param {Parcel} parcel */
  #lineOf({ route: { url } }) {
    const line = this.#lines.get(url) ?? { failures: 0, until: 0, busy: false };
    this.#lines.set(url, line);
    return line;
  }

  /** A hidden page may never run again, so what was being held back goes now. */
  #lastCall() {
    for (const parcel of this.#sendable()) {
      if (!parcel.failures && !this.#sending.has(parcel) && (parcel.due > Date.now() || this.#storing.has(parcel))) {
        parcel.due = 0;
        this.#send(parcel);
      }
    }
  }

  /** Each endpoint gets one request at a time, and a parcel that keeps failing goes last. */
  #pump() {
    clearTimeout(this.#timer);
    let soonest = Infinity;
    for (const parcel of this.#sendable().sort((a, b) => a.failures - b.failures)) {
      const line = this.#lineOf(parcel);
      // A respondent who is waiting to leave does not queue behind a request that hangs.
      const urgent = parcel.record.finished && parcel.due > 0 && !parcel.failures;
      if (this.#storing.has(parcel) || this.#sending.has(parcel) || (line.busy && !urgent)) continue;
      const wait = Math.max(parcel.due, line.until) - Date.now();
      if (wait > 0) soonest = Math.min(soonest, wait);
      else this.#send(parcel);
    }
    if (soonest < Infinity) this.#timer = setTimeout(() => this.#pump(), soonest);
  }

  /** @param {Parcel} parcel */
  async #send(parcel) {
    const line = this.#lineOf(parcel);
    line.busy = true;
    this.#sending.add(parcel);
    const { state, reason, retryAfter = 0 } = await postRecord(parcel.route, parcel.record);
    parcel.reason = reason;
    line.failures = state === 'waiting' ? line.failures + 1 : 0;
    if (state === 'sent') {
      await this.remove(parcel);
    } else if (state === 'refused') {
      parcel.refused = true;
      if (this.parcels.get(parcel.record.id) === parcel) await this.#write(() => shelve(parcel));
    } else {
      parcel.due = Date.now() + backoff(++parcel.failures);
      const outage = line.failures < OUTAGE ? 0 : backoff(line.failures - OUTAGE);
      line.until = Date.now() + Math.max(outage, Math.min(retryAfter, 3600) * 1000);
    }
    line.busy = false;
    this.#sending.delete(parcel);
    for (const watcher of this.watchers) watcher(parcel, state);
    this.#pump();
  }
}

/** @type {Outbox | undefined} */
let pageOutbox;

/** The one outbox that all surveys on a page share. */
export const sharedOutbox = () => (pageOutbox ??= new Outbox());
