/** @import { Study } from '../engine/study.js' */
/** @import { InterviewRecord } from '../package/interview.js' */
/** @import { Bookmark, Place } from './bookmark.js' */
/** @import { Opening } from './loading.js' */
import { parsedOrNothing } from '../delivery/request.js';
import { loadStudy } from '../engine/load.js';
import { Frame } from './frame.js';
import { fetchOpening, studyOfRecord } from './loading.js';
import { failureScreen } from './screens.js';
import { Session } from './session.js';
import { followLanguage, isFramed, reportToParent } from './standalone.js';
import { recall } from './storage.js';
import { Visit } from './visit.js';

const SURVEY_TAG = 'askfew-survey';

/** package/askfew.d.ts lists its attributes and events. */
class SurveyElement extends HTMLElement {
  static observedAttributes = ['src', 'endpoint', 'parameters', 'preview'];

  /** @type {Frame | undefined} */
  #frame;
  /** @type {Session | undefined} */
  #session;
  /** @type {Bookmark | undefined} */
  #bookmark;
  /** Counts loads, so that a slow one cannot replace a later one. */
  #loads = 0;
  /** Whether an opening has turned out to be of an earlier version, so that only survey.json is to be trusted. */
  #isOpeningStale = false;

  connectedCallback() {
    // Moving the element within the page must not start it again.
    if (this.#frame) return;
    this.#frame = new Frame(this);
    if (this.hasAttribute('standalone')) followLanguage(this);
    if (isFramed(this)) reportToParent(this);
    this.#load();
  }

  /** @type {(name: string, old: string | null, value: string | null) => void} */
  attributeChangedCallback(_name, old, value) {
    if (old !== value) this.#load();
  }

  restart() {
    this.#bookmark?.clear();
    return this.#load();
  }

  /** @param {Place} [place] Where another tab has got to. */
  async #load(place) {
    const frame = this.#frame;
    if (!frame) return;
    const load = ++this.#loads;
    const isCurrent = () => load === this.#loads;
    this.#session?.stop();
    frame.freeze();
    try {
      await this.#open(frame, place, isCurrent);
    } catch (error) {
      await frame.styled;
      if (!isCurrent()) return;
      this.#session?.stop();
      frame.show(
        failureScreen(error, () => this.#load()),
        false,
      );
      frame.announce('error', error);
    }
  }

  /**
   * Shows the first screen as soon as there is enough for it, and resolves once the whole study has loaded.
   * @param {Frame} frame
   * @param {Place | undefined} place
   * @param {() => boolean} isCurrent
   */
  async #open(frame, place, isCurrent) {
    const src = this.getAttribute('src');
    const base = new URL(src ?? 'survey.json', src ? document.baseURI : import.meta.url).href;
    const { loading, first, newestOpening } = this.#fetch(base);
    // The first read of web storage blocks, so it is made while the engine downloads.
    recall(base);
    const [newest] = await Promise.all([first, frame.styled]);

    const visit = new Visit(this, newest, base);
    const record = visit.savedRecord();
    const saved = place ?? record;
    const needsStudy = saved || !(newest.survey.welcome || newest.survey.consent);
    const whole = needsStudy ? await loading : undefined;
    const resumed = whole && saved && 'log' in saved ? await studyOfRecord(saved, whole, base) : whole;
    const study = resumed ?? whole ?? newest;
    if (!isCurrent()) return;
    if (saved && !resumed) visit.bookmark?.clear(/** @type {InterviewRecord} */ (saved));

    const { parameters, preview, bookmark, outbox, hosted } = visit;
    const start = { parameters, preview, language: visit.language(study.survey.languages) };
    const phrases = newest.survey.interface;
    /** @param {Place} later */
    const onMovedElsewhere = (later) => this.#load(later);
    const settings = { study, loading, start, base, outbox, bookmark, hosted, phrases, onMovedElsewhere };
    const session = new Session(frame, settings, resumed && saved);
    this.#session = session;
    this.#bookmark = bookmark;

    /** @param {Study | Opening | undefined} other */
    const reloadIfStale = (other) => {
      if (!other || other.version === newest.version || this.#isOpeningStale || session.answered) return;
      this.#isOpeningStale = true;
      if (isCurrent()) this.#load();
    };
    newestOpening?.then(reloadIfStale);
    reloadIfStale(await loading);
  }

  /**
   * askfew's own page holds its opening, and names survey.json by its content so that it can be fetched early.
   * A cache may have kept that page from an earlier version, which `newestOpening` shows.
   * @param {string} base
   * @returns {{ loading: Promise<Study>, first: Promise<Study | Opening>, newestOpening?: Promise<Opening | undefined> }}
   */
  #fetch(base) {
    if (this.#isOpeningStale) {
      const loading = loadStudy(base);
      return { loading, first: loading };
    }
    const loading = loadStudy(new URL(this.dataset.src ?? base, base).href);
    const newestOpening = fetchOpening(base);
    /** @type {Opening | undefined} */
    const inPage = parsedOrNothing(this.dataset.opening);
    const first = Promise.race([inPage ?? newestOpening.then(async (opening) => opening ?? (await loading)), loading]);
    return { loading, first, newestOpening };
  }
}

/** Registering twice is harmless, since a page may load two studies' scripts. */
export function defineSurveyElement() {
  if (!customElements.get(SURVEY_TAG)) customElements.define(SURVEY_TAG, SurveyElement);
}
