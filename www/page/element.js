/** @import { Study } from '../engine/study.js' */
/** @import { InterviewRecord } from '../package/interview.js' */
/** @import { Place } from './bookmark.js' */
import { routeFor } from '../delivery/endpoints.js';
import { openOutbox } from '../delivery/outbox.js';
import { requestWithin } from '../delivery/request.js';
import { loadStudy } from '../engine/load.js';
import { Bookmark } from './bookmark.js';
import { Frame } from './frame.js';
import { endingOf, failureScreen } from './screens.js';
import { Session } from './session.js';
import { followLanguage, parentOrigin, reportToParent } from './standalone.js';
import { recall } from './storage.js';
import { chooseLanguage } from './words.js';

const SURVEY_TAG = 'askfew-survey';
const VERSION_SECONDS = 30;

/**
 * Panels and frameworks write `preview=false`, and taking that for a preview would drop real answers.
 * @param {string | null} flag
 */
const isOn = (flag) => flag !== null && !/^(0|false|no|off)$/i.test(flag);

/**
 * An earlier version of the study at this address, or nothing if it has no such version.
 * @param {string} version
 * @param {string} base
 */
async function publishedVersion(version, base) {
  const reply = await requestWithin(new URL(`versions/${version}.json`, base), VERSION_SECONDS);
  // A network fault must not cost the respondent their place.
  if (!reply || reply.response.status >= 500) throw new Error(`Version ${version} could not be fetched.`);
  return reply.json?.version === version ? reply.json : undefined;
}

/**
 * The version to resume a record on, if it should be resumed. One with no answers yet, or a preview,
 * gives way to a new version.
 * @param {InterviewRecord} saved
 * @param {Study} newest
 * @param {string} base
 */
async function studyOfRecord(saved, newest, base) {
  if (saved.version === newest.version) return newest;
  if (saved.preview || saved.log.every((entry) => entry.status === 'shown' && !entry.ms)) return undefined;
  const published = await publishedVersion(saved.version, base);
  return published && loadStudy({ ...published, study: newest.id });
}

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
    this.#bookmark?.clear();
    return this.#load();
  }

  get #framed() {
    return this.hasAttribute('standalone') && parent !== window;
  }

  /** @param {Place} [place] Where another tab has got to. */
  async #load(place) {
    const frame = this.#frame;
    if (!frame) return;
    const load = ++this.#loads;
    this.#session?.stop();
    frame.freeze();
    try {
      const { settings, saved } = await this.#prepare(frame, place);
      if (load !== this.#loads) return;
      this.#bookmark = settings.bookmark;
      this.#session = new Session(frame, { ...settings, onMovedElsewhere: (later) => this.#load(later) }, saved);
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

  /**
   * @param {Frame} frame
   * @param {Place} [place]
   */
  async #prepare(frame, place) {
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
    const { participant_id, endpoint } = newest.survey;
    const participantId = !preview && participant_id && parameters[participant_id];
    const participant = participantId ? [newest.id, base, participantId] : undefined;
    const bookmark =
      this.getAttribute('resume') === 'off'
        ? undefined
        : new Bookmark({ identity, studyId: newest.id, participant, framed: this.#framed });

    const route = routeFor(endpoint, base, override);
    const hosted = override === 'none';
    const outbox = openOutbox({
      studyId: newest.id,
      route,
      address: base,
      override,
      inherits: async (source, version) =>
        source === (override ? `${base} ${override}` : base) &&
        (version === newest.version || publishedVersion(version, base).then(Boolean, () => false)),
    });

    // A panel pays on the redirect, and with no endpoint the respondent holds the only copy.
    /** @param {InterviewRecord} record */
    const isUnsettled = (record) => route.kind === 'none' || Boolean(newest.survey[endingOf(record)]?.redirect);
    const own = bookmark?.read(isUnsettled);
    const saved = place ?? own;
    const study = saved && 'log' in saved ? await studyOfRecord(saved, newest, base) : newest;
    const pageLanguage = !this.hasAttribute('standalone') && this.closest('[lang]')?.getAttribute('lang');
    const wanted = [bookmark?.language, parameters.lang, pageLanguage || null, ...navigator.languages];
    const language = chooseLanguage((study ?? newest).survey.languages, wanted);
    const start = { parameters, language, preview };
    const phrases = newest.survey.interface;
    const settings = { study: study ?? newest, start, base, outbox, bookmark, hosted, phrases };
    return { settings, saved: study && saved };
  }
}

/** Registering twice is harmless, since a page may load two studies' scripts. */
export function defineSurveyElement() {
  if (!customElements.get(SURVEY_TAG)) customElements.define(SURVEY_TAG, SurveyElement);
}
