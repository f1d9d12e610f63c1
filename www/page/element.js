/** @import { Study } from '../engine/study.js' */
/** @import { InterviewRecord } from '../package/interview.js' */
import { isClosed, routeFor } from '../delivery/endpoints.js';
import { sharedOutbox } from '../delivery/outbox.js';
import { requestWithin } from '../delivery/request.js';
import { loadStudy } from '../engine/load.js';
import { Bookmark } from './bookmark.js';
import { Frame } from './frame.js';
import { failureScreen } from './screens.js';
import { Sitting } from './sitting.js';
import { followLanguage, parentOrigin, reportToParent } from './standalone.js';
import { recall } from './storage.js';
import { chooseLanguage } from './words.js';

const SURVEY_TAG = 'askfew-survey';
const PAINT_MS = 50;

/**
 * Panels and frameworks write `preview=false`, and taking that for a preview would drop real answers.
 * @param {string | null} flag
 */
const isOn = (flag) => flag !== null && !/^(0|false|no|off)$/i.test(flag);

/**
 * The version to resume a record on, if it should be resumed. One with no answers yet, or a preview,
 * gives way to a new version.
 * @param {InterviewRecord} saved
 * @param {Study} newest
 * @param {string} base
 */
async function studyOfRecord(saved, newest, base) {
  if (saved.version === newest.version) return newest;
  if (saved.preview || saved.log.every((entry) => entry.status === 'shown')) return undefined;
  const reply = await requestWithin(new URL(`versions/${saved.version}.json`, base), 30);
  // A version that is gone cannot be resumed, but a network fault must not cost the respondent their place.
  if (!reply || reply.response.status >= 500) throw new Error(`Version ${saved.version} could not be fetched.`);
  return reply.json?.version === saved.version ? loadStudy(reply.json) : undefined;
}

/** package/askfew.d.ts lists its attributes and events. */
class SurveyElement extends HTMLElement {
  static observedAttributes = ['src', 'endpoint', 'parameters', 'preview'];

  /** @type {Frame | undefined} */
  #frame;
  /** @type {Sitting | undefined} */
  #sitting;
  /** @type {Bookmark | undefined} */
  #bookmark;
  /** Counts loads, so that a slow one cannot replace a later one. */
  #loads = 0;

  connectedCallback() {
    // Moving the element within the page must not start it again.
    if (this.#frame) return;
    this.#frame = new Frame(this);
    if (this.hasAttribute('standalone')) followLanguage(this);
    if (this.#framed) reportToParent(this);
    this.#load();
  }

  /** @type {(name: string, old: string | null, value: string | null) => void} */
  attributeChangedCallback(_name, old, value) {
    if (old !== value) this.#load();
  }

  restart() {
    this.#bookmark?.write();
    return this.#load();
  }

  get #framed() {
    return this.hasAttribute('standalone') && parent !== window;
  }

  async #load() {
    const frame = this.#frame;
    if (!frame) return;
    const load = ++this.#loads;
    this.#sitting?.stop();
    frame.freeze();
    try {
      const { setting, saved } = await this.#prepare(frame);
      if (load !== this.#loads) return;
      this.#bookmark = setting.bookmark;
      if (!saved) this.#bookmark?.write();
      const sitting = (this.#sitting = new Sitting(frame, { ...setting, onOvertaken: () => this.#load() }, saved));
      // The first screen is painted before the outbox and the collector are consulted.
      await new Promise((resolve) => setTimeout(resolve, PAINT_MS));
      const { source, route, start } = setting;
      sharedOutbox().adopt(source, route);
      if (!start.preview) isClosed(route).then((closed) => closed && sitting.close());
    } catch (error) {
      await frame.styled;
      if (load !== this.#loads) return;
      frame.show(
        failureScreen(error, () => this.#load()),
        false,
      );
      frame.announce('error', error);
    }
  }

  /** @param {Frame} frame */
  async #prepare(frame) {
    const src = this.getAttribute('src');
    const base = new URL(src ?? 'survey.json', src ? document.baseURI : import.meta.url).href;
    const loading = Promise.all([loadStudy(base), frame.styled]);
    // The first read of web storage blocks, so it is made while the engine downloads.
    recall(base);
    const [newest] = await loading;

    const query = new URLSearchParams(location.search);
    const parameters = Object.fromEntries([...query, ...new URLSearchParams(this.getAttribute('parameters') ?? '')]);
    const preview = isOn(this.getAttribute('preview')) || isOn(query.get('preview'));
    const override = this.#framed && query.get('endpoint') === 'none' ? 'none' : this.getAttribute('endpoint');
    const name = this.#framed
      ? [parentOrigin(), query.get('id')]
      : this.id || [...document.querySelectorAll(SURVEY_TAG)].indexOf(this);
    const identity = [
      base,
      name,
      preview,
      newest.survey.url_parameters.flatMap((key) => (parameters[key] ? [key, parameters[key]] : [])),
    ];
    const bookmark = this.getAttribute('resume') === 'off' ? undefined : new Bookmark(identity);

    const saved = bookmark?.read();
    const resumed = saved && (await studyOfRecord(saved, newest, base));
    const study = resumed || newest;
    const pageLanguage = !this.hasAttribute('standalone') && this.closest('[lang]')?.getAttribute('lang');
    const language = chooseLanguage(study.survey.languages, [
      parameters.lang,
      pageLanguage || null,
      ...navigator.languages,
    ]);
    const route = routeFor(newest.survey.endpoint, base, override);
    const source = override ? `${base} ${override}` : base;
    const setting = {
      study,
      start: { parameters, language, preview },
      base,
      source,
      route,
      bookmark,
      hosted: override === 'none',
    };
    return { setting, saved: resumed ? saved : undefined };
  }
}

/** Registering twice is harmless, since a page may load two studies' scripts. */
export function defineSurveyElement() {
  if (!customElements.get(SURVEY_TAG)) customElements.define(SURVEY_TAG, SurveyElement);
}
