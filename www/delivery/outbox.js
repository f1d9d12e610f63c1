/** @import { InterviewRecord } from '../package/interview.js' */
/** @import { Route } from './endpoints.js' */
import { postRecord } from './endpoints.js';
import { RecordQueue } from './queue.js';
import { Receipts } from './receipts.js';
import { covers } from './revisions.js';

/**
 * @typedef {object} QueuedRecord The newest revision of one interview that the endpoint has not acknowledged.
 * @property {InterviewRecord} record
 * @property {string} source Names the study, since one origin may host several.
 * @property {Route} route Where it was going when it was stored.
 * @property {number} due When to send it.
 * @property {number} failures
 * @property {boolean} [refused] Set aside: kept, and not sent again unless someone asks.
 * @property {string} [reason] Why the last try failed.
 *
 * @typedef {object} OutboxOptions
 * @property {string | undefined} studyId
 * @property {Route & { fewUploads?: boolean }} route With `fewUploads`, the endpoint counts uploads against a limit.
 * @property {string} address Names a study that has no id.
 * @property {(source: string, version: string) => boolean | Promise<boolean>} inherits Whether a record that was
 *   stored before studies had ids is this study's.
 * @property {string | null} [override] The endpoint that a host page set in place of the study's.
 *
 * @typedef {'sent' | 'sending' | 'waiting' | 'refused'} DeliveryState `waiting` follows a try that failed.
 */

/** After this many failures in a row the endpoint is taken to be down, and all records wait. */
const OUTAGE_FAILURES = 4;
const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_RETRY_AFTER_SECONDS = 3600;
/** Enough to hide a slow network's round trips, and within a browser's six connections to a host. */
const PARALLEL_UPLOADS = 4;
/** Opening IndexedDB is slow on a phone, so the first screen is painted first. */
const FIRST_PAINT_MS = 50;
const ID_PREFIX = 'study ';

/**
 * Milliseconds, doubling from one second. The jitter keeps a classroom from retrying in step.
 * @param {number} failures
 */
const backoff = (failures) => Math.min(500 * 2 ** failures, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);

/**
 * The one account of what has become of a study's records. A record is stored before it is sent, and leaves only
 * for a receipt. Both outlast the page, so every screen, tab and event gives the same account.
 */
export class Outbox {
  #source;
  #inherits;
  #receipts;
  #queue = new RecordQueue(() => this.#notify());
  /** @type {Set<() => void>} */
  #watchers = new Set();
  /** @type {Map<QueuedRecord, Promise<boolean>>} */
  #uploads = new Map();
  #failuresInARow = 0;
  #pausedUntil = 0;
  #timer = 0;

  /**
   * @param {string} source
   * @param {OutboxOptions} options
   */
  constructor(source, { route, inherits }) {
    this.route = route;
    this.#source = source;
    this.#inherits = inherits;
    this.#receipts = new Receipts(source);
    addEventListener('online', () => this.#retry());
    // Another tab may have got a receipt.
    addEventListener('storage', () => this.#notify());
    addEventListener('pagehide', () => this.#sendHeld());
    // A hidden page may never run again.
    document.addEventListener('visibilitychange', () => document.hidden && !this.route.fewUploads && this.#sendHeld());
    this.#resume();
  }

  /** Whether a record is only in memory because the browser would not store it. */
  get storageFailing() {
    return this.#queue.failing;
  }

  /** Whether the page could close now and lose nothing. */
  get safeToClose() {
    return !this.#queue.unstored.length;
  }

  /**
   * @param {InterviewRecord} record
   * @returns {DeliveryState}
   */
  stateOf(record) {
    if (this.#receipts.cover(record)) return 'sent';
    const queued = this.#queue.get(record.id);
    if (queued?.refused) return 'refused';
    return queued?.failures ? 'waiting' : 'sending';
  }

  /**
   * Whether a record that has not been sent would outlast this page.
   * @param {InterviewRecord} record
   */
  hasStored({ id }) {
    const queued = this.#queue.get(id);
    return Boolean(queued && this.#queue.isStored(queued));
  }

  /**
   * Calls `watcher` whenever the account may have changed, until the returned function is called.
   * @param {() => void} watcher
   */
  watch(watcher) {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /**
   * Resolves once storing the record has been tried.
   * @param {InterviewRecord} record
   * @param {number} seconds How long it may wait for a later revision to replace it.
   */
  async add(record, seconds) {
    const earlier = this.#queue.get(record.id);
    if (this.#receipts.cover(record) || (earlier && !covers(record, earlier.record))) return;
    // Steady answering must not put off the upload for ever, unless uploads are scarce.
    const keepsTime = earlier && this.#isHeld(earlier) && !this.route.fewUploads;
    const due = Math.min(Date.now() + seconds * 1000, keepsTime ? earlier.due : Infinity);
    await this.#queue.put({ record, source: this.#source, route: this.route, due, failures: 0 });
    this.#sendDue();
  }

  /** Every record of this study that is on the device, whichever tab or visit made it. Sends those that are due. */
  async list() {
    const delivered = this.#queue.all.filter(({ record }) => this.#receipts.cover(record));
    if (delivered.length) this.#queue.remove(delivered);
    await this.#inherit(await this.#queue.refresh(this.#source));
    this.#sendDue();
    return this.#queue.all;
  }

  /** Stops holding records back, and tries again those that failed. */
  hurry() {
    for (const queued of this.#queue.all) queued.due = 0;
    this.#retry();
  }

  /**
   * Tries every record once, now, refused ones too.
   * @param {(progress: { done: number, total: number, sent: number }) => void} [onProgress]
   */
  async sendAll(onProgress) {
    const records = this.route.kind === 'none' ? [] : await this.list();
    const progress = { done: 0, total: records.length, sent: 0 };
    const sendInTurn = async () => {
      for (let queued = records.shift(); queued; queued = records.shift()) {
        if (await this.#send(queued)) progress.sent++;
        progress.done++;
        onProgress?.({ ...progress });
      }
    };
    onProgress?.({ ...progress });
    await Promise.all([...Array(PARALLEL_UPLOADS)].map(sendInTurn));
    return progress;
  }

  /**
   * Deletes records that have not been delivered.
   * @param {QueuedRecord[]} records
   */
  async discard(records) {
    await this.#queue.remove(records);
    this.#notify();
  }

  /** Starts sending what earlier visits left. */
  async #resume() {
    await new Promise((resolve) => setTimeout(resolve, FIRST_PAINT_MS));
    const current = new Set(this.#queue.all);
    for (const queued of await this.list()) {
      const mayContinue = this.route.fewUploads && !queued.record.finished;
      if (!current.has(queued) && !mayContinue) queued.due = 0;
    }
    this.#sendDue();
  }

  /** @param {QueuedRecord[]} others The stored records that have another name. */
  async #inherit(others) {
    const writes = [];
    /** @type {Map<string, boolean>} Finding out may take a request, and a kiosk may hold hundreds of records. */
    const isOwn = new Map();
    for (const queued of others) {
      const { source, record } = queued;
      if (source.startsWith(ID_PREFIX)) continue;
      const origin = `${source} ${record.version}`;
      if (!isOwn.has(origin)) isOwn.set(origin, await this.#inherits(source, record.version));
      if (!isOwn.get(origin) || covers(this.#queue.get(record.id)?.record, record)) continue;
      writes.push(this.#queue.put({ ...queued, source: this.#source, route: this.route, due: 0, failures: 0 }));
    }
    await Promise.all(writes);
  }

  #notify() {
    for (const watcher of [...this.#watchers]) watcher();
  }

  /**
   * Whether a record is waiting for a later revision, and has not been tried.
   * @param {QueuedRecord} queued
   */
  #isHeld(queued) {
    return !queued.refused && !queued.failures && !this.#uploads.has(queued);
  }

  #sendable() {
    return this.route.kind === 'none' ? [] : this.#queue.all.filter((queued) => !queued.refused);
  }

  #retry() {
    this.#pausedUntil = 0;
    for (const queued of this.#queue.all) if (queued.failures) queued.due = 0;
    this.#sendDue();
  }

  /** Sends at once what is being held back, or is still on its way into storage. */
  #sendHeld() {
    for (const queued of this.#sendable()) {
      if (this.#isHeld(queued) && (queued.due > Date.now() || !this.#queue.isStored(queued))) this.#send(queued);
    }
  }

  /** Sends one record at a time, and one that keeps failing goes last. */
  #sendDue() {
    clearTimeout(this.#timer);
    let soonest = Infinity;
    for (const queued of this.#sendable().sort((a, b) => a.failures - b.failures)) {
      // A respondent who is waiting to leave does not queue behind a request that hangs.
      const urgent = queued.record.finished && queued.due > 0 && !queued.failures;
      if (this.#uploads.has(queued) || (this.#uploads.size && !urgent)) continue;
      const wait = Math.max(queued.due, this.#pausedUntil) - Date.now();
      if (wait > 0) soonest = Math.min(soonest, wait);
      else this.#send(queued);
    }
    if (soonest < Infinity) this.#timer = setTimeout(() => this.#sendDue(), soonest);
  }

  /**
   * Says whether the record was delivered.
   * @param {QueuedRecord} queued
   */
  #send(queued) {
    const upload =
      this.#uploads.get(queued) ??
      this.#upload(queued).finally(() => {
        this.#uploads.delete(queued);
        this.#notify();
        this.#sendDue();
      });
    this.#uploads.set(queued, upload);
    return upload;
  }

  /** @param {QueuedRecord} queued */
  async #upload(queued) {
    const { record } = queued;
    const outcome = this.#receipts.cover(record) ? undefined : await postRecord(this.route, record);
    this.#failuresInARow = outcome?.state === 'waiting' ? this.#failuresInARow + 1 : 0;
    if (!outcome || outcome.state === 'sent') {
      this.#receipts.add(record);
      await this.#queue.remove([queued]);
      return true;
    }
    queued.reason = outcome.reason;
    queued.refused = outcome.state === 'refused';
    if (!queued.refused) this.#backOff(queued, outcome.retryAfter ?? 0);
    else if (this.#queue.get(record.id) === queued) await this.#queue.put(queued);
    return false;
  }

  /**
   * @param {QueuedRecord} queued
   * @param {number} retryAfter The seconds that the endpoint asked for.
   */
  #backOff(queued, retryAfter) {
    queued.failures++;
    queued.due = Date.now() + backoff(queued.failures);
    const outage = this.#failuresInARow < OUTAGE_FAILURES ? 0 : backoff(this.#failuresInARow - OUTAGE_FAILURES);
    this.#pausedUntil = Date.now() + Math.max(outage, Math.min(retryAfter, LONGEST_RETRY_AFTER_SECONDS) * 1000);
  }
}

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/**
 * The study's outbox, which all its surveys on a page share. It starts sending what earlier visits left, to the
 * study's endpoint as it is now.
 * @param {OutboxOptions} options
 */
export function openOutbox(options) {
  const { studyId, address, override, route } = options;
  const name = studyId ? ID_PREFIX + studyId : address;
  const source = override ? `${name} ${override}` : name;
  const outbox = outboxes.get(source) ?? new Outbox(source, options);
  outboxes.set(source, outbox);
  outbox.route = route;
  return outbox;
}
