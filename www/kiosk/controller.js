/** @import { Frame } from '../page/frame.js' */
/** @import { Settings } from '../page/session.js' */
/** @import { Installation } from './installation.js' */
/** @import { Lock } from './lock.js' */
import { studyStatus } from '../delivery/status.js';
import { newestSnapshot } from '../page/crowd.js';
import { h } from '../page/dom.js';
import { setText } from '../page/panel.js';
import { Session } from '../page/session.js';
import { deviceName } from './device.js';
import { StaffScreen } from './staff.js';
import { Stopwatch } from './stopwatch.js';

const TICK_MS = 250;
/** Longer than most questions take, and shorter than it takes one visitor to leave and the next to arrive. */
const COVER_SECONDS = 30;
const WARNING_SECONDS = 20;
const STAFF_IDLE_SECONDS = 120;
/** A reload must not swallow the tap of someone who is about to begin. */
const QUIET_SECONDS = 3;
/** With a slow reply, a kiosk still follows the study within a minute. */
const HOST_CHECK_SECONDS = 20;
const CROWD_CHECK_SECONDS = 600;
const TOUCHES = ['pointerdown', 'keydown', 'input', 'click', 'wheel'];

/** Runs one session after another, keeps nothing of the last on the screen, and follows the study's host. */
export class Controller {
  #frame;
  #settings;
  #installation;
  #staff;
  #session;
  /** @type {Stopwatch | undefined} Since the respondent's last touch, if anyone has come since the reset. */
  #idle;
  /** @type {Stopwatch | undefined} Since the session ended. No touch restarts it. */
  #ended;
  #staffIdle = new Stopwatch();
  #sinceHostCheck = new Stopwatch();
  #sinceCrowdCheck = new Stopwatch();
  /** As the collector last said. */
  #studyIsClosed = false;
  #warning = h('p', { class: 'warning' });
  #nudge = h('p', { class: 'toast nudge', role: 'alert' });
  #countdown = h('div', { class: 'countdown', hidden: true });

  /**
   * @param {HTMLElement} main
   * @param {Frame} frame
   * @param {Settings} settings
   * @param {Installation} installation
   * @param {Lock} lock
   */
  constructor(main, frame, settings, installation, lock) {
    this.#frame = frame;
    this.#settings = settings;
    this.#installation = installation;
    const onDone = () => this.#reset();
    const onCheck = () => this.#checkHost();
    this.#staff = new StaffScreen({ covers: frame.host, settings, installation, lock, onDone, onCheck });
    main.append(this.#staff.node, this.#nudge, this.#countdown);
    const staffButton = h('button', { onclick: () => this.#staff.open() }, 'Staff');
    main.after(h('footer', { lang: 'en', dir: 'ltr' }, this.#warning, staffButton));

    for (const type of TOUCHES) addEventListener(type, () => this.#onTouch(), true);
    for (const type of ['askfew:complete', 'askfew:declined'])
      addEventListener(type, () => (this.#ended ??= new Stopwatch()));
    addEventListener('askfew:closed', () => (this.#studyIsClosed = true));
    addEventListener('online', () => this.#checkHost());
    // Timers stop while a tablet sleeps.
    document.addEventListener('visibilitychange', () => this.#tick());
    setInterval(() => this.#tick(), TICK_MS);
    this.#session = this.#newSession();
    this.#checkHost();
  }

  #newSession() {
    const { start, outbox } = this.#settings;
    const session = new Session(this.#frame, {
      ...this.#settings,
      start: { ...start, device: deviceName() },
      kiosk: { onRestart: () => this.#reset() },
    });
    if (this.#studyIsClosed) session.close();
    outbox.hurry();
    this.#fetchCrowdItems();
    return session;
  }

  #reset() {
    this.#session.stop();
    this.#idle = undefined;
    this.#ended = undefined;
    this.#session = this.#newSession();
    if (!this.#staff.isOpen) scrollTo(0, 0);
    this.#drawNotices();
  }

  #onTouch() {
    // On a tablet that has just woken, what was overdue comes first.
    this.#followTimers();
    this.#staffIdle = new Stopwatch();
    if (!this.#staff.isOpen) this.#idle = new Stopwatch();
  }

  #tick() {
    this.#followTimers();
    this.#drawNotices();
    if (this.#sinceHostCheck.seconds >= HOST_CHECK_SECONDS) this.#checkHost();
    if (this.#sinceCrowdCheck.seconds >= CROWD_CHECK_SECONDS) this.#fetchCrowdItems();
    if (this.#isUnattended && this.#settings.outbox.safeToClose) this.#installation.loadNewVersion();
  }

  #followTimers() {
    if (this.#staffIdle.seconds >= STAFF_IDLE_SECONDS) this.#staff.close();
    const coverAfter = Math.min(COVER_SECONDS, this.#timing.idle_seconds / 2);
    if (this.#secondsToReset <= 0) this.#reset();
    else if (this.#idle && this.#idle.seconds >= coverAfter) this.#session.cover();
  }

  get #timing() {
    return this.#settings.study.survey.kiosk;
  }

  get #secondsToReset() {
    if (this.#ended) return this.#timing.closing_seconds - this.#ended.seconds;
    return this.#idle ? this.#timing.idle_seconds - this.#idle.seconds : Infinity;
  }

  get #isUnattended() {
    const wasJustTouched = this.#idle && this.#idle.seconds < QUIET_SECONDS;
    return !this.#session.begun && !this.#staff.isOpen && !wasJustTouched;
  }

  #drawNotices() {
    const { idle_seconds, closing_seconds } = this.#timing;
    const isAnswering = this.#session.begun && !this.#ended && !this.#staff.isOpen;
    const isNearReset = this.#secondsToReset < Math.min(WARNING_SECONDS, idle_seconds / 2);
    setText(this.#nudge, isAnswering && isNearReset ? this.#session.words.phrase('still_there') : '');
    this.#countdown.hidden = !this.#ended || this.#staff.isOpen;
    this.#countdown.style.setProperty('--left', String(this.#ended ? this.#secondsToReset / closing_seconds : 1));
    const storageWarning = 'Staff: this browser is not storing answers. Export them before you close it.';
    setText(this.#warning, this.#settings.outbox.storageFailing ? storageWarning : this.#installation.warning);
  }

  /** Asks whether the study is open, and whether the site has changed. */
  #checkHost() {
    this.#sinceHostCheck = new Stopwatch();
    studyStatus(this.#settings.outbox.route).then((status) => status && this.#followStatus(status.closed));
    return this.#installation.check();
  }

  /** @param {boolean} closed */
  #followStatus(closed) {
    this.#studyIsClosed = closed;
    if (closed) this.#session.close();
    else if (this.#session.closed) this.#reset();
  }

  /** They are kept now, in case the network is gone by the time that they are wanted. */
  #fetchCrowdItems() {
    const { study, outbox, base, snapshot } = this.#settings;
    this.#sinceCrowdCheck = new Stopwatch();
    if (study.survey.crowd) newestSnapshot(outbox.route, base, snapshot);
  }
}
