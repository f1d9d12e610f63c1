import { idOf } from '../engine/bindings.js';
import { recall, remember } from '../page/storage.js';

const FREE_TRIES = 5;
const LOCKOUT_MS = 30_000;

/**
 * @typedef {{ digest: string, rounds: number, studyId: string }} PublishedPin As `site` put it in the page.
 * @typedef {{ wrongTries: number, lastWrong: number, devicePin?: string }} LockState `devicePin` is a digest.
 */

/**
 * Guards the staff screen. It opens to the study's PIN, and to a shorter one that staff may set for this device,
 * whose digest never leaves the device. Wrong tries are stored, so a reload does not end a lockout.
 */
export class Lock {
  #published;
  #key;
  /** @type {LockState} For a browser that stores nothing. */
  #lastWritten = { wrongTries: 0, lastWrong: 0 };

  /** @param {PublishedPin} published */
  constructor(published) {
    this.#published = published;
    // A new PIN for the study also ends every device's own.
    this.#key = `kiosk lock ${published.studyId} ${published.digest}`;
  }

  get hasDevicePin() {
    return Boolean(this.#state.devicePin);
  }

  /** @param {string} pin An empty one removes it. */
  setDevicePin(pin) {
    this.#write({ devicePin: pin ? this.#digestOf(pin) : undefined });
  }

  /**
   * @param {string} typed
   * @returns {'open' | 'wrong' | 'locked out'}
   */
  attempt(typed) {
    if (this.secondsLockedOut > 0) return 'locked out';
    const { wrongTries, devicePin } = this.#state;
    const digest = this.#digestOf(typed.replace(/[\s-]/g, ''));
    if (digest === this.#published.digest || digest === devicePin) {
      this.#write({ wrongTries: 0 });
      return 'open';
    }
    this.#write({ wrongTries: wrongTries + 1, lastWrong: Date.now() });
    return 'wrong';
  }

  get secondsLockedOut() {
    const { wrongTries, lastWrong } = this.#state;
    // A clock that was set back must not lock staff out until it catches up.
    const elapsed = Math.abs(Date.now() - lastWrong);
    return wrongTries < FREE_TRIES ? 0 : Math.max(0, Math.ceil((LOCKOUT_MS - elapsed) / 1000));
  }

  /** @returns {LockState} */
  get #state() {
    return recall(this.#key) ?? this.#lastWritten;
  }

  /** @param {Partial<LockState>} change */
  #write(change) {
    this.#lastWritten = { ...this.#state, ...change };
    remember(this.#key, this.#lastWritten);
  }

  /**
   * As in site/pin.rs. The engine hashes, because browsers have no `crypto.subtle` on a plain http:// page.
   * @param {string} pin
   */
  #digestOf(pin) {
    let digest = this.#published.studyId;
    for (let round = 0; round < this.#published.rounds; round++) digest = idOf(digest + pin);
    return digest;
  }
}
