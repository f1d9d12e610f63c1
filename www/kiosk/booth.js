/** @import { Frame } from '../page/frame.js' */
/** @import { Settings } from '../page/session.js' */
/** @import { Installation } from './installation.js' */
import { studyStatus } from '../delivery/status.js';
import { newestSnapshot } from '../page/crowd.js';
import { fill, h } from '../page/dom.js';
import { Session } from '../page/session.js';
import { deviceName } from './device.js';
import { StaffScreen } from './staff.js';

const WARNING_SECONDS = 20;
const REFRESH_SECONDS = 600;

/** Runs one session after another, and keeps nothing of the last on the screen. */
export class Booth {
  #frame;
  #setting;
  #installation;
  #staff;
  /** @type {Session | undefined} */
  #session;
  /** When the screen was last used, or zero if nobody has come since the reset. */
  #touched = 0;
  #ended = false;
  #refreshed = 0;
  #warning = h('p', { class: 'warning' });
  #nudge = h('p', { class: 'toast nudge', role: 'alert' });

  /**
   * @param {HTMLElement} main
   * @param {Frame} frame
   * @param {Settings} setting
   * @param {Installation} installation
   * @param {string} pin The PIN's digest.
   */
  constructor(main, frame, setting, installation, pin) {
    this.#frame = frame;
    this.#setting = setting;
    this.#installation = installation;
    this.#staff = new StaffScreen(frame.host, setting, installation, pin, () => this.#reset());
    main.append(this.#staff.node, this.#nudge);
    main.after(
      h(
        'footer',
        { lang: 'en', dir: 'ltr' },
        this.#warning,
        h('button', { onclick: () => this.#staff.open() }, 'Staff'),
      ),
    );

    for (const type of ['pointerdown', 'keydown', 'input', 'click', 'wheel'])
      addEventListener(type, () => (this.#touched = Date.now()), true);
    for (const type of ['askfew:complete', 'askfew:declined']) {
      addEventListener(type, () => {
        this.#ended = true;
        this.#touched = Date.now();
      });
    }
    addEventListener('online', () => (this.#refreshed = 0));
    // Timers stop while a tablet sleeps, so the clock decides, and is read again on waking.
    document.addEventListener('visibilitychange', () => this.#tick());
    setInterval(() => this.#tick(), 250);
    this.#reset();
  }

  #reset() {
    const { start } = this.#setting;
    this.#session?.stop();
    this.#staff.lock();
    this.#touched = this.#refreshed = 0;
    this.#ended = false;
    this.#session = new Session(this.#frame, {
      ...this.#setting,
      start: { ...start, device: deviceName() },
      kiosk: { onRestart: () => this.#reset() },
    });
    scrollTo(0, 0);
    this.#setting.outbox.hurry();
    this.#tick();
  }

  #tick() {
    const { idle_seconds, closing_seconds } = this.#setting.study.survey.kiosk;
    const closing = this.#ended && !this.#staff.isOpen;
    const left = this.#touched
      ? (closing ? closing_seconds : idle_seconds) - (Date.now() - this.#touched) / 1000
      : Infinity;
    if (left <= 0) return this.#reset();
    const nudging = !closing && left < Math.min(WARNING_SECONDS, idle_seconds / 2);
    rewrite(this.#nudge, (nudging && this.#session?.words.phrase('still_there')) || '');
    rewrite(this.#warning, this.#installation.warning);
    if (!this.#touched) this.#betweenInterviews();
  }

  #betweenInterviews() {
    if (this.#installation.outdated && this.#setting.outbox.safeToClose) {
      this.#installation.outdated = false;
      location.reload();
    } else if (Date.now() - this.#refreshed > REFRESH_SECONDS * 1000) {
      const {
        study,
        outbox: { route },
        base,
        snapshot,
      } = this.#setting;
      this.#refreshed = Date.now();
      this.#installation.refresh();
      if (study.survey.crowd) newestSnapshot(route, base, snapshot);
      const session = this.#session;
      studyStatus(route).then((status) => status?.closed && session?.close());
    }
  }
}

/**
 * Setting the same words again would make a screen reader repeat them.
 * @param {HTMLElement} element
 * @param {string} text
 */
function rewrite(element, text) {
  if (element.textContent !== text) fill(element, text);
}
