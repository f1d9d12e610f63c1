/** @import { InterviewRecord, Reply } from '../package/interview.js' */
import { covers } from '../delivery/revisions.js';
import { recall, remember } from './storage.js';

/**
 * @typedef {Pick<InterviewRecord, 'id' | 'revision' | 'study' | 'screened_out' | 'over_quota'> & { delivered: boolean }} Ended
 *   What stays of an interview once its answers are safe elsewhere, so that a tab left behind learns how it ended.
 * @typedef {InterviewRecord | Ended} Place
 */

/**
 * @typedef {object} Participant
 * @property {string} name The URL parameter or fixed question that holds a participant's id.
 * @property {string | undefined} inLink The id, if the link gives it.
 * @property {unknown[]} scope What tells this study from another.
 */

const RESUME_MS = 7 * 24 * 3600 * 1000;

/** The keys of interviews that ended since this page loaded. An element added after that starts afresh. */
const endedHere = new Set();

/**
 * Where a respondent got to. It is in web storage, which is written at once: IndexedDB cannot promise that before
 * a reload. A finished interview is also kept for its tab, so that a reload shows its ending.
 */
export class Bookmark {
  #key;
  #studyId;
  #participant;
  #framed;
  /** What storage held when this tab last looked, as JSON. */
  #seen = '';
  /** @type {InterviewRecord | undefined} */
  #written;

  /**
   * @param {object} options
   * @param {unknown[]} options.identity All that tells this respondent's survey from another in the same browser.
   * @param {string | undefined} options.studyId
   * @param {Participant} [options.participant]
   * @param {boolean} options.framed
   */
  constructor({ identity, studyId, participant, framed }) {
    this.#key = JSON.stringify(identity);
    this.#studyId = studyId;
    this.#participant = participant;
    this.#framed = framed;
  }

  /**
   * The interview to go on with, or the one whose ending is to be shown again.
   * @param {(record: InterviewRecord) => boolean} isUnsettled Whether a finished record still needs its respondent.
   * @returns {InterviewRecord | undefined}
   */
  read(isUnsettled) {
    const place = this.#stored();
    this.#seen = JSON.stringify(place);
    const screenedOut = this.earlierScreenOut();
    if (screenedOut) return screenedOut;
    if (place && 'log' in place) {
      if (place.finished && this.#participant?.inLink) return place;
      const isRecent = Date.now() - Date.parse(place.started ?? '') < RESUME_MS;
      if (isRecent && (!place.finished || isUnsettled(place))) return place;
    }
    return this.#isSameVisit() ? /** @type {InterviewRecord} */ (this.#stored('sessionStorage')) : undefined;
  }

  /** @param {InterviewRecord} record */
  write(record) {
    this.#written = record;
    this.#store(record);
    remember(this.#key, record.finished ? record : undefined, 'sessionStorage');
    if (!record.finished) return;
    endedHere.add(this.#key);
    remember(`drafts ${this.#key}`, undefined);
    const key = record.screened_out && this.#screenOutKey(record);
    if (key) remember(key, record);
  }

  /**
   * The interview in which this participant was screened out, if there was one in this browser.
   * @param {InterviewRecord} [record] The one under way, whose answers may give the participant's id.
   * @returns {InterviewRecord | undefined}
   */
  earlierScreenOut(record) {
    const key = this.#screenOutKey(record);
    return key ? recall(key) : undefined;
  }

  /**
   * Takes a finished interview's answers out of lasting storage, since the computer may be shared. A participant's
   * stay, because their link must lead to the same ending.
   * @param {InterviewRecord} record
   * @param {boolean} delivered
   */
  settle({ id, revision, study, screened_out, over_quota }, delivered) {
    if (this.#participant?.inLink || this.#stored()?.id !== id) return;
    this.#store({ id, revision, study, screened_out, over_quota, delivered });
  }

  /** @param {InterviewRecord} [record] With it, a screen-out under an id that was typed is forgotten too. */
  clear(record) {
    this.#store(undefined);
    remember(`drafts ${this.#key}`, undefined);
    remember(this.#key, undefined, 'sessionStorage');
    const key = this.#screenOutKey(record);
    if (key) remember(key, undefined);
  }

  /**
   * Where another tab has got to since this one last looked, if one has. Storage that was cleared says nothing.
   * @returns {Place | undefined}
   */
  movedElsewhere() {
    const place = this.#stored();
    if (JSON.stringify(place) === this.#seen) return undefined;
    // After storage was cleared, a tab that had been left behind may have written an earlier state.
    const own = this.#written;
    return place && 'log' in place && own?.id === place.id && !covers(place, own) ? undefined : place;
  }

  /**
   * What has been entered and not yet submitted.
   * @param {string} id The interview's.
   * @returns {Map<string, Reply>}
   */
  readDrafts(id) {
    const kept = recall(`drafts ${this.#key}`);
    return new Map(kept?.id === id ? kept.drafts : []);
  }

  /**
   * @param {string} id The interview's.
   * @param {Map<string, Reply>} drafts
   */
  writeDrafts(id, drafts) {
    remember(`drafts ${this.#key}`, drafts.size ? { id, drafts: [...drafts] } : undefined);
  }

  /** The language that was chosen in this tab. It is forgotten when the tab closes, or consent is refused. */
  get language() {
    return recall(`language ${this.#key}`, 'sessionStorage');
  }

  set language(language) {
    remember(`language ${this.#key}`, language, 'sessionStorage');
  }

  /** @param {InterviewRecord} [record] */
  #screenOutKey(record) {
    if (!this.#participant) return undefined;
    const { name, inLink, scope } = this.#participant;
    const id = inLink || record?.log.find((entry) => entry.question === name)?.answer;
    return id ? `screened out ${JSON.stringify([...scope, id])}` : undefined;
  }

  /** @param {Place | undefined} place */
  #store(place) {
    remember(this.#key, place);
    this.#seen = JSON.stringify(this.#stored());
  }

  /**
   * Another study may once have had this address.
   * @param {'sessionStorage'} [area]
   * @returns {Place | undefined}
   */
  #stored(area) {
    const place = recall(this.#key, area);
    return place?.study && this.#studyId && place.study !== this.#studyId ? undefined : place;
  }

  /** A frame cannot tell a reload of its host from a new visit. */
  #isSameVisit() {
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
    return this.#framed || (visit?.type !== 'navigate' && !endedHere.has(this.#key));
  }
}
