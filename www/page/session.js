/** @import { Outbox } from '../delivery/outbox.js' */
/** @import { Study } from '../engine/study.js' */
/** @import { Interview, InterviewRecord, Need, Reply, Snapshot, StartOptions, Survey } from '../package/interview.js' */
/** @import { Bookmark, Ended, Place } from './bookmark.js' */
/** @import { Frame } from './frame.js' */
import { studyStatus } from '../delivery/status.js';
import { now } from '../engine/bindings.js';
import { replyOf } from '../engine/reply.js';
import { Closing } from './closing.js';
import { newestSnapshot, wordingFor } from './crowd.js';
import { draftKey, questionScreen, screenHeading } from './form.js';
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
 * @property {Study} study
 * @property {StartOptions & { language: string }} start
 * @property {string} base The address of survey.json.
 * @property {Outbox} outbox
 * @property {Bookmark} [bookmark]
 * @property {(place: Place) => void} [onMovedElsewhere] Called when another tab has taken this respondent further.
 * @property {Survey['interface']} [phrases] The newest version's, for any that an earlier version lacks.
 * @property {Snapshot} [snapshot] The site's crowd items, where the page carries them.
 * @property {boolean} [hosted] Whether the page around the survey takes the record.
 * @property {{ onRestart: () => void }} [kiosk] `onRestart` is called by Start again and by Done.
 */

/**
 * Seconds that an unfinished record waits before it is sent. The collector shows live progress, while other
 * endpoints make a row or a file of each revision. Leaving the page sends it at once.
 */
const HOLD_SECONDS = { collector: 10, other: 600 };

/** One respondent's time at the screen, from the welcome to the ending. */
export class Session {
  /** Whether a kiosk has hidden the answers, and is asking who is there. */
  covered = false;
  #frame;
  #settings;
  /** @type {'welcome' | 'consent' | 'interview' | 'declined' | 'closed' | 'ended elsewhere' | 'stopped'} */
  #phase = 'welcome';
  /** @type {Interview | undefined} */
  #interview;
  /** @type {Ended | undefined} */
  #ended;
  /** @type {Closing | undefined} */
  #closing;
  /** @type {Promise<Snapshot> | undefined} */
  #snapshot;
  /** @type {Map<string, Reply>} */
  #drafts = new Map();
  #interviewId = '';
  #shownAt = 0;
  #replied = false;

  /**
   * @param {Frame} frame
   * @param {Settings} settings
   * @param {Place} [place] Where this respondent had got to.
   */
  constructor(frame, settings, place) {
    this.#frame = frame;
    this.#settings = settings;
    const saved = place && 'log' in place ? place : undefined;
    this.words = this.#speak(saved?.language ?? settings.start.language);
    if (saved) {
      this.#resume(saved);
    } else if (place) {
      this.#ended = /** @type {Ended} */ (place);
      this.#enter('ended elsewhere', false);
    } else if (settings.study.survey.welcome || settings.kiosk) {
      this.#render(false);
    } else {
      this.#pastWelcome(false);
    }
    if (!this.#replied && !this.#ended && !settings.kiosk) this.#checkStatus();
  }

  /** Whether the respondent has gone past the welcome. */
  get begun() {
    return this.#phase !== 'welcome' && this.#phase !== 'closed';
  }

  get closed() {
    return this.#phase === 'closed';
  }

  /** Turns away a respondent who has not answered anything. One who has may finish. */
  close() {
    if (!this.#replied) this.#turnAway();
  }

  /** Hides the answers until the respondent says that they are still there. */
  cover() {
    if (this.covered || this.#closing || (this.#phase !== 'interview' && this.#phase !== 'consent')) return;
    this.covered = true;
    this.#render(true);
  }

  stop() {
    this.#phase = 'stopped';
    this.#closing?.stop();
    this.#interview?.free();
  }

  /** @param {InterviewRecord} saved */
  #resume(saved) {
    const { study, bookmark } = this.#settings;
    this.#interview = study.resume(saved);
    this.#drafts = bookmark?.readDrafts(saved.id) ?? this.#drafts;
    // A question that was answered and then gone back to keeps its time.
    this.#replied = saved.finished || saved.log.some((entry) => entry.status !== 'shown' || entry.ms);
    this.#phase = 'interview';
    this.#proceed(false);
  }

  /** @param {string} language */
  #speak(language) {
    const { study, start, phrases } = this.#settings;
    const words = new Words(study.survey, language, phrases);
    this.#frame.dress(words, Boolean(start.preview), (chosen) => this.#changeLanguage(chosen));
    this.#frame.announce('language', { language, direction: words.direction, title: words.say(words.survey.title) });
    return words;
  }

  /** @param {string} language */
  #changeLanguage(language) {
    const { bookmark } = this.#settings;
    this.words = this.#speak(language);
    if (bookmark && this.#phase !== 'declined') bookmark.language = language;
    const interview = this.#phase === 'interview' && this.#interview;
    if (interview && interview.page.length) this.#change(() => (interview.language = language), false);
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
    if (this.#closing || !['welcome', 'consent', 'interview'].includes(this.#phase)) return;
    if (this.#interview) this.#settings.bookmark?.clear();
    this.covered = false;
    this.#enter('closed', false);
    this.#frame.announce('closed', {});
  }

  /**
   * @param {'consent' | 'declined' | 'closed' | 'ended elsewhere'} phase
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
  #begin(byRespondent) {
    const { study, start, outbox, base, kiosk } = this.#settings;
    if (byRespondent && this.#followOtherTab()) return;
    this.#phase = 'interview';
    this.#interview = study.start({ ...start, language: this.words.language });
    this.#proceed(byRespondent);
    if (byRespondent) this.#checkStatus();
    // The crowd's items are kept now, in case the network is gone by the time that they are wanted.
    if (study.survey.crowd && !kiosk && !this.#snapshot) newestSnapshot(outbox.route, base);
  }

  #decline() {
    const { study, start, kiosk, bookmark } = this.#settings;
    if (bookmark) bookmark.language = undefined;
    this.#enter('declined', true);
    const redirect = kiosk ? undefined : redirectAddress(study.survey.declined, { ...start.parameters });
    if (this.#frame.announce('declined', { redirect }) && redirect) location.replace(redirect);
  }

  /** Gives way to another tab that has moved on, and says whether one has. Otherwise a revision would have two contents. */
  #followOtherTab() {
    const { bookmark, onMovedElsewhere } = this.#settings;
    const place = bookmark?.movedElsewhere();
    if (place) onMovedElsewhere?.(place);
    return Boolean(place);
  }

  /** @param {() => unknown} change */
  #change(change, focus = true) {
    if (this.#phase !== 'interview' || this.#followOtherTab()) return;
    change();
    this.#proceed(focus);
  }

  /**
   * Saves the interview as it now stands, and shows what comes next.
   * @param {boolean} focus
   */
  #proceed(focus) {
    const interview = /** @type {Interview} */ (this.#interview);
    const { study, bookmark, outbox, kiosk } = this.#settings;
    const record = interview.record();
    this.#interviewId = record.id;
    bookmark?.writeDrafts(record.id, this.#drafts);
    bookmark?.write(record);
    if (interview.finished) this.#closing = new Closing(this.#frame, this.#settings, interview, this.words);
    this.#render(focus);
    this.#shownAt = now();
    if (this.#closing) return void this.#closing.deliver();
    const { kind } = outbox.route;
    if (this.#replied && (kiosk || kind !== 'none')) {
      outbox.add(record, kind === 'collector' && !kiosk ? HOLD_SECONDS.collector : HOLD_SECONDS.other);
    }
    // The items load while the respondent types.
    if (study.survey.crowd?.open.some(({ id }) => id === interview.page[0]?.id)) this.#fetchSnapshot();
    if (interview.need) this.#meet(interview, interview.need, record.key, focus);
  }

  #fetchSnapshot() {
    const { outbox, base, snapshot } = this.#settings;
    return (this.#snapshot ??= newestSnapshot(outbox.route, base, snapshot));
  }

  /**
   * @param {Interview} interview
   * @param {Need} need
   * @param {string} key
   * @param {boolean} focus
   */
  async #meet(interview, need, key, focus) {
    if (need.kind === 'snapshot') {
      const snapshot = await this.#fetchSnapshot();
      return this.#change(() => interview.supplySnapshot(snapshot), focus);
    }
    const { outbox, study, start } = this.#settings;
    const { question, text } = need;
    const seconds = study.survey.crowd?.wait_seconds ?? 0;
    const wording = start.preview ? text : await wordingFor(outbox.route, { key, question, text }, seconds);
    this.#change(() => interview.supplyWording(wording), focus);
  }

  /** @param {boolean} focus */
  #render(focus) {
    const { kiosk } = this.#settings;
    const interview = this.#phase === 'interview' && !this.#closing && !this.covered && this.#interview;
    const mayRestart = (interview || this.#phase === 'consent') && !this.covered;
    this.#frame.offerRestart(mayRestart ? kiosk?.onRestart : undefined);
    if (!interview) return this.#frame.show(this.#screen(), focus);
    const { done, total } = interview.progress;
    this.#frame.show(interview.need ? workingScreen(this.words) : this.#questions(interview), focus, {
      label: this.words.phrase('progress', { n: Math.min(done + 1, total), total }),
      share: done / total,
    });
  }

  /** Any screen but the questions. */
  #screen() {
    const { words } = this;
    const { kiosk } = this.#settings;
    const linked = !kiosk;
    if (this.covered && kiosk) return coverScreen(words, () => this.#uncover(), kiosk.onRestart);
    if (this.#closing) return this.#closing.screen(words);
    if (this.#ended) return endedScreen(words, this.#ended);
    switch (this.#phase) {
      case 'welcome':
        return welcomeScreen(words, linked, () => this.#pastWelcome(true));
      case 'consent':
        return consentScreen(words, linked, (agreed) => (agreed ? this.#begin(true) : this.#decline()));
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

  /** @param {Interview} interview */
  #questions(interview) {
    const { study, bookmark, kiosk } = this.#settings;
    const questions = interview.page;
    /** @param {Reply[]} replies */
    const respond = (replies) => {
      const ms = (now() - this.#shownAt) / questions.length;
      // With no screen before the first question, answering it is the start.
      if (!this.#replied && !kiosk && !study.survey.welcome && !study.survey.consent) this.#checkStatus();
      this.#replied = true;
      questions.forEach((question, place) => {
        this.#drafts.set(draftKey(question), replies[place]);
        interview.respond(question.id, replies[place], ms);
      });
    };
    const back = () =>
      interview.back().forEach((entry, place) => this.#drafts.set(draftKey(interview.page[place]), replyOf(entry)));
    return questionScreen({
      questions,
      words: this.words,
      draftOf: (question) => this.#drafts.get(draftKey(question)) ?? null,
      onDraft: (question, reply) => {
        this.#drafts.set(draftKey(question), reply);
        bookmark?.writeDrafts(this.#interviewId, this.#drafts);
      },
      onReplies: (replies) => this.#change(() => respond(replies)),
      onBack: interview.canGoBack && (() => this.#change(back)),
    });
  }
}
