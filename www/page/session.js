/** @import { Outbox } from '../delivery/outbox.js' */
/** @import { Study } from '../engine/study.js' */
/** @import { InterviewRecord, Snapshot, StartOptions, Survey } from '../package/interview.js' */
/** @import { Bookmark, Ended, Place } from './bookmark.js' */
/** @import { Frame } from './frame.js' */
/** @import { Opening } from './loading.js' */
import { studyStatus } from '../delivery/status.js';
import { screenHeading } from './form.js';
import { Interviewer } from './interviewer.js';
import { prefetchParts } from './lazy.js';
import { pipedAnswer } from './piping.js';
import {
  consentScreen,
  coverScreen,
  declinedScreen,
  endedScreen,
  redirectAddress,
  welcomeScreen,
  workingScreen,
} from './screens.js';
import { Words } from './words.js';

/**
 * @typedef {object} Settings
 * @property {Study | Opening} study An opening is enough for the screens before the first question.
 * @property {Promise<Study>} [loading] The whole study, if `study` is only its opening.
 * @property {StartOptions & { language: string }} start
 * @property {string} base The address of survey.json.
 * @property {Outbox} outbox
 * @property {Bookmark} [bookmark]
 * @property {(place: Place) => void} [onMovedElsewhere] Called when another tab has taken this respondent further.
 * @property {Survey['interface']} [phrases] The newest version's, for any that an earlier version lacks.
 * @property {Snapshot} [snapshot] The site's crowd items, where the page carries them.
 * @property {Snapshot} [onlySnapshot] The crowd items of an author's preview, which fetches and keeps no others.
 * @property {boolean} [hosted] Whether the page around the survey takes the record.
 * @property {{ onRestart: () => void }} [kiosk] `onRestart` is called by Start again and by Done.
 *
 * @typedef {'welcome' | 'consent' | 'loading' | 'interview' | 'declined' | 'closed' | 'ended elsewhere' | 'stopped'} Phase
 */

/** One respondent's time at the screen, from the welcome to the ending. */
export class Session {
  /** Whether a kiosk has hidden the answers, and is asking who is there. */
  covered = false;
  #frame;
  #settings;
  /** @type {Phase} */
  #phase = 'welcome';
  /** @type {Study | undefined} */
  #study;
  /** @type {Promise<unknown> | undefined} */
  #studyLoaded;
  /** @type {Interviewer | undefined} */
  #interviewer;
  /** @type {Ended | undefined} */
  #ended;

  /**
   * @param {Frame} frame
   * @param {Settings} settings
   * @param {Place} [place] Where this respondent had got to.
   */
  constructor(frame, settings, place) {
    const { study, loading, start, kiosk } = settings;
    this.#frame = frame;
    this.#settings = settings;
    const saved = place && 'log' in place ? place : undefined;
    this.words = this.#speak(saved?.language ?? start.language);
    if ('start' in study) this.#adopt(study);
    // Whoever loads the study reports a failure, and stops this session.
    else this.#studyLoaded = loading?.then(this.#adopt.bind(this), () => {});
    if (saved) {
      this.#interview(saved, false);
    } else if (place) {
      this.#ended = /** @type {Ended} */ (place);
      this.#enter('ended elsewhere', false);
    } else if (study.survey.welcome || kiosk) {
      this.#render(false);
    } else {
      this.#pastWelcome(false);
    }
    if (!this.answered && !kiosk) this.#checkStatus();
  }

  /** Whether the respondent has gone past the welcome. */
  get begun() {
    return this.#phase !== 'welcome' && this.#phase !== 'closed';
  }

  /** Whether the respondent has replied to a question, or to the request for consent with a refusal. */
  get answered() {
    return Boolean(this.#interviewer?.replied || this.#ended) || this.#phase === 'declined';
  }

  get closed() {
    return this.#phase === 'closed';
  }

  /** Turns away a respondent who has not answered anything. One who has may finish. */
  close() {
    if (!this.answered) this.#turnAway();
  }

  /** Hides the answers until the respondent says that they are still there. */
  cover() {
    if (this.covered || !this.#isUnderWay) return;
    this.covered = true;
    this.#render(true);
  }

  stop() {
    this.#phase = 'stopped';
    this.#interviewer?.stop();
  }

  /** Past the welcome, and not yet at an ending. */
  get #isUnderWay() {
    return ['consent', 'loading', 'interview'].includes(this.#phase) && !this.#interviewer?.finished;
  }

  /** @param {Study} study */
  #adopt(study) {
    this.#study = study;
    this.words.survey = study.survey;
    prefetchParts(study.survey);
  }

  /**
   * @param {string} language
   * @returns {Words}
   */
  #speak(language) {
    const { start, phrases, base, kiosk } = this.#settings;
    const { survey } = this.#study ?? this.#settings.study;
    /** @param {string} id */
    const answerTo = (id) => pipedAnswer(id, this.#interviewer?.log ?? [], new Words(this.words.survey, language));
    const words = new Words(survey, language, { base, phrases, answerTo, links: !kiosk });
    this.#frame.dress(words, Boolean(start.preview), (chosen) => this.#changeLanguage(chosen));
    this.#frame.announce('language', { language, direction: words.direction, title: words.title });
    return words;
  }

  /** @param {string} language */
  #changeLanguage(language) {
    const { bookmark } = this.#settings;
    this.words = this.#speak(language);
    if (bookmark && this.#phase !== 'declined') bookmark.language = language;
    if (this.#phase === 'interview') this.#interviewer?.changeLanguage(language);
    else this.#render(false);
  }

  /** Asked as the respondent starts, too, since a page may have been open since before the study closed. */
  async #checkStatus() {
    const { outbox, start } = this.#settings;
    if (start.preview) return;
    const status = await studyStatus(outbox.route);
    if (status?.closed) this.#turnAway();
  }

  #turnAway() {
    if (this.#phase !== 'welcome' && !this.#isUnderWay) return;
    if (this.#interviewer) this.#settings.bookmark?.clear();
    this.#interviewer?.stop();
    this.covered = false;
    this.#enter('closed', false);
    this.#frame.announce('closed', {});
  }

  /**
   * @param {Phase} phase
   * @param {boolean} focus
   */
  #enter(phase, focus) {
    this.#phase = phase;
    this.#render(focus);
  }

  /** @param {boolean} focus */
  #pastWelcome(focus) {
    if (this.#settings.study.survey.consent) this.#enter('consent', focus);
    else this.#begin(focus);
  }

  /** @param {boolean} byRespondent False if the survey opens on its first question. */
  async #begin(byRespondent) {
    const { bookmark, onMovedElsewhere } = this.#settings;
    if (byRespondent) this.#checkStatus();
    if (!this.#study) {
      this.#enter('loading', byRespondent);
      await this.#studyLoaded;
      if (this.#phase !== 'loading' || !this.#study) return;
    }
    // Another tab may have begun while this one showed the welcome.
    const place = byRespondent && bookmark?.movedElsewhere();
    if (place) onMovedElsewhere?.(place);
    else this.#interview(undefined, byRespondent);
  }

  /**
   * @param {InterviewRecord | undefined} saved
   * @param {boolean} focus
   */
  #interview(saved, focus) {
    const study = /** @type {Study} */ (this.#study);
    const { start } = this.#settings;
    const interview = saved ? study.resume(saved) : study.start({ ...start, language: this.words.language });
    this.#phase = 'interview';
    this.#interviewer = new Interviewer(this.#frame, { ...this.#settings, study }, interview, {
      words: () => this.words,
      render: (withFocus) => this.#render(withFocus),
      // With no screen before the first question, answering it is the start.
      onFirstReply: () => focus || this.#checkStatus(),
    });
    this.#interviewer.proceed(focus);
  }

  #decline() {
    const { study, start, kiosk, bookmark } = this.#settings;
    if (bookmark) bookmark.language = undefined;
    this.#enter('declined', true);
    const redirect = kiosk ? undefined : redirectAddress(study.survey.declined, { ...start.parameters });
    if (this.#frame.announce('declined', { redirect }) && redirect) location.replace(redirect);
  }

  /** @param {boolean} focus */
  #render(focus) {
    this.#frame.offerRestart(this.#isUnderWay && !this.covered ? this.#settings.kiosk?.onRestart : undefined);
    if (this.#phase === 'interview' && !this.covered) this.#interviewer?.show(focus);
    else this.#frame.show(this.#screen(), focus);
  }

  /** Any screen outside the interview. */
  #screen() {
    const { words } = this;
    const { kiosk } = this.#settings;
    if (this.covered && kiosk) return coverScreen(words, () => this.#uncover(), kiosk.onRestart);
    if (this.#ended) return endedScreen(words, this.#ended);
    switch (this.#phase) {
      case 'welcome':
        return welcomeScreen(words, () => this.#pastWelcome(true));
      case 'consent':
        return consentScreen(words, (agreed) => (agreed ? this.#begin(true) : this.#decline()));
      case 'loading':
        return workingScreen(words);
      case 'declined':
        return declinedScreen(words, kiosk?.onRestart);
      default:
        return screenHeading(words.phrase('closed'));
    }
  }

  #uncover() {
    this.covered = false;
    this.#render(true);
  }
}
