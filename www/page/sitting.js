/** @import { Route } from '../delivery/endpoints.js' */
/** @import { Study } from '../engine/study.js' */
/** @import { Interview, InterviewRecord, Need, Reply, Snapshot, StartOptions } from '../package/interview.js' */
/** @import { Bookmark } from './bookmark.js' */
/** @import { Frame } from './frame.js' */
import { sharedOutbox } from '../delivery/outbox.js';
import { now } from '../engine/bindings.js';
import { replyOf } from '../engine/reply.js';
import { Closing } from './closing.js';
import { newestSnapshot, wordingFor } from './crowd.js';
import { h } from './dom.js';
import { draftKey, questionScreen, screenHeading } from './form.js';
import { consentScreen, endingScreen, redirectAddress, welcomeScreen } from './screens.js';
import { Words } from './words.js';

/**
 * @typedef {object} Setting
 * @property {Study} study
 * @property {StartOptions & { language: string }} start
 * @property {string} base The address of survey.json.
 * @property {string} source The study's name in the outbox.
 * @property {Route} route
 * @property {Bookmark} [bookmark]
 * @property {() => void} [onOvertaken] Called when another tab holds a later state of this respondent's interview.
 * @property {Snapshot} [snapshot] The site's crowd items, where the page carries them.
 * @property {boolean} [hosted] Whether the page around the survey takes the record.
 * @property {boolean} [kiosk]
 */

/**
 * Seconds that an unfinished record waits before it is sent. The collector shows live progress, while other
 * endpoints make a row or a file of each revision. Leaving the page sends it at once.
 */
const HOLD_SECONDS = { collector: 10, other: 600 };

/** One respondent's time at the screen, from the welcome to the ending. */
export class Sitting {
  #frame;
  #setting;
  /** @type {'welcome' | 'consent' | 'interview' | 'declined' | 'closed' | 'ended elsewhere' | 'stopped'} */
  #phase = 'welcome';
  /** @type {Interview | undefined} */
  #interview;
  /** @type {InterviewRecord | undefined} As last bookmarked, if the browser kept it. */
  #bookmarked;
  /** @type {Closing | undefined} */
  #closing;
  /** @type {Promise<Snapshot> | undefined} */
  #snapshot;
  /** @type {Map<string, Reply>} */
  #drafts = new Map();
  #shownAt = 0;
  #replied = false;

  /**
   * @param {Frame} frame
   * @param {Setting} setting
   * @param {InterviewRecord} [saved]
   */
  constructor(frame, setting, saved) {
    this.#frame = frame;
    this.#setting = setting;
    this.#interview = saved && setting.study.resume(saved);
    this.words = this.#speak(saved?.language ?? setting.start.language);
    if (saved) {
      this.#replied = saved.log.some((entry) => entry.status !== 'shown');
      this.#phase = 'interview';
      this.#proceed(false);
    } else if (setting.study.survey.welcome || setting.kiosk) this.#render(false);
    else this.#pastWelcome(false);
  }

  /** Turns away a respondent who has not begun. One who has may finish. */
  close() {
    if (this.#replied || this.#phase === 'stopped') return;
    this.#phase = 'closed';
    this.#setting.bookmark?.write();
    this.#render(false);
  }

  stop() {
    this.#phase = 'stopped';
    this.#closing?.stop();
    this.#interview?.free();
  }

  /** @param {string} language */
  #speak(language) {
    const words = new Words(this.#setting.study.survey, language);
    this.#frame.dress(words, Boolean(this.#setting.start.preview), (chosen) => {
      this.words = this.#speak(chosen);
      const interview = this.#phase === 'interview' && this.#interview;
      if (!interview || !interview.page.length) return this.#render(false);
      this.#change(() => (interview.language = chosen), false);
    });
    this.#frame.announce('language', { language, direction: words.direction, title: words.say(words.survey.title) });
    return words;
  }

  /** @param {boolean} focus */
  #pastWelcome(focus) {
    if (!this.#setting.study.survey.consent) return this.#begin(focus);
    this.#phase = 'consent';
    this.#render(focus);
  }

  /** @param {boolean} focus */
  #begin(focus) {
    // Another tab may have begun while this one showed the welcome.
    if (focus && this.#setting.bookmark?.read()) return this.#setting.onOvertaken?.();
    this.#phase = 'interview';
    this.#interview = this.#setting.study.start({ ...this.#setting.start, language: this.words.language });
    this.#proceed(focus);
    // The crowd's items are kept now, in case the network is gone by the time that they are wanted.
    const { study, route, base, kiosk } = this.#setting;
    if (study.survey.crowd && !kiosk && !this.#snapshot) newestSnapshot(route, base);
  }

  #decline() {
    const { study, start, kiosk } = this.#setting;
    this.#phase = 'declined';
    this.#render(true);
    const redirect = kiosk ? undefined : redirectAddress(study.survey.declined, { ...start.parameters });
    if (this.#frame.announce('declined', { redirect }) && redirect) location.replace(redirect);
  }

  /**
   * Changes the interview, unless another tab has: then one revision would have two contents.
   * @param {() => unknown} change
   */
  #change(change, focus = true) {
    if (this.#phase !== 'interview') return;
    const { bookmark, onOvertaken } = this.#setting;
    if (this.#bookmarked && bookmark?.overtaken(this.#bookmarked)) {
      if (bookmark.read()) return onOvertaken?.();
      this.#phase = 'ended elsewhere';
      return this.#render(focus);
    }
    change();
    this.#proceed(focus);
  }

  /**
   * Saves the interview as it now stands, and shows what comes next.
   * @param {boolean} focus
   */
  #proceed(focus) {
    const interview = /** @type {Interview} */ (this.#interview);
    const { study, bookmark, route, source, kiosk } = this.#setting;
    const record = interview.record();
    bookmark?.write(record);
    this.#bookmarked = bookmark?.overtaken(record) ? undefined : record;
    if (interview.finished) this.#closing = new Closing(this.#frame, this.#setting, interview, this.words);
    this.#render(focus);
    this.#shownAt = now();
    if (this.#closing) return void this.#closing.deliver();
    if (this.#replied && (kiosk || route.kind !== 'none')) {
      sharedOutbox().add(
        record,
        source,
        route,
        HOLD_SECONDS[route.kind === 'collector' && !kiosk ? 'collector' : 'other'],
      );
    }
    // The items load while the respondent types.
    if (study.survey.crowd?.open.some(({ id }) => id === interview.page[0]?.id)) this.#fetchSnapshot();
    if (interview.need) this.#meet(interview, interview.need, record.key, focus);
  }

  #fetchSnapshot() {
    const { route, base, snapshot } = this.#setting;
    return (this.#snapshot ??= newestSnapshot(route, base, snapshot));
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
    const { route, study, start } = this.#setting;
    const { question, text } = need;
    const wording = start.preview
      ? text
      : await wordingFor(route, { key, question, text }, study.survey.crowd?.wait_seconds ?? 0);
    this.#change(() => interview.supplyWording(wording), focus);
  }

  /** @param {boolean} focus */
  #render(focus) {
    const { words } = this;
    const linked = !this.#setting.kiosk;
    const interview = this.#interview;
    /** @param {Node} screen */
    const show = (screen) => this.#frame.show(screen, focus);
    if (this.#phase === 'welcome') return show(welcomeScreen(words, linked, () => this.#pastWelcome(true)));
    if (this.#phase === 'consent')
      return show(consentScreen(words, linked, (agreed) => (agreed ? this.#begin(true) : this.#decline())));
    if (this.#phase === 'declined') return show(endingScreen(words, linked, 'declined'));
    if (this.#phase === 'ended elsewhere') return show(endingScreen(words, linked, 'closing'));
    if (this.#phase === 'closed' || !interview) return show(screenHeading(words.phrase('closed')));
    if (this.#closing) return show(this.#closing.screen(words));
    const { done, total } = interview.progress;
    const screen = interview.need
      ? h('div', { class: 'working' }, screenHeading(words.phrase('working')))
      : this.#questions(interview);
    this.#frame.show(screen, focus, {
      label: words.phrase('progress', { n: Math.min(done + 1, total), total }),
      share: done / total,
    });
  }

  /** @param {Interview} interview */
  #questions(interview) {
    const questions = interview.page;
    /** @param {Reply[]} replies */
    const respond = (replies) => {
      const ms = (now() - this.#shownAt) / questions.length;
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
      drafts: this.#drafts,
      onReplies: (replies) => this.#change(() => respond(replies)),
      onBack: interview.canGoBack && (() => this.#change(back)),
    });
  }
}
