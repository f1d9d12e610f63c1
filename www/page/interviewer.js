/** @import { Study } from '../engine/study.js' */
/** @import { Interview, Question, Reply } from '../package/interview.js' */
/** @import { Frame } from './frame.js' */
/** @import { CrowdBlock } from './lazy/crowd-block.js' */
/** @import { Settings } from './session.js' */
/** @import { Words } from './words.js' */
import { fullQuotas, studyStatus } from '../delivery/status.js';
import { Closing } from './closing.js';
import { lazyControlOf, loadPart, loadedParts } from './lazy.js';
import { questionScreen } from './questions.js';
import { failureScreen, workingScreen } from './screens.js';

/**
 * @typedef {object} SessionHooks
 * @property {() => Words} words
 * @property {(focus: boolean) => void} render Draws whichever screen is due, which may not be the interview's.
 * @property {() => void} onFirstReply
 */

/**
 * Seconds that an unfinished record waits before it is sent. The collector shows live progress, while other
 * endpoints make a row or a file of each revision. Leaving the page sends it at once.
 */
const HOLD_SECONDS = { collector: 10, other: 600 };

/**
 * An open question and the rating of its item share an id.
 * @param {Question} question
 */
const draftKey = ({ id, item = '' }) => `${id}\n${item}`;

/**
 * A question that was answered and then gone back to still has its time.
 * @param {{ log: { status: string, ms?: number }[] }} record
 */
export const hasReplies = ({ log }) => log.some((entry) => entry.status !== 'shown' || entry.ms !== undefined);

/** Puts an interview's questions on the screen, and saves it after every change. */
export class Interviewer {
  #frame;
  #settings;
  #interview;
  #session;
  /** As last saved. */
  #record;
  /** What has been entered and not submitted. It outlasts a reload, a Back and a change of language. */
  #drafts;
  /** @type {Closing | undefined} */
  #closing;
  /** @type {CrowdBlock | undefined} */
  #crowd;
  #shownAt = 0;
  #stopped = false;

  /**
   * @param {Frame} frame
   * @param {Settings & { study: Study }} settings
   * @param {Interview} interview
   * @param {SessionHooks} session
   */
  constructor(frame, settings, interview, session) {
    this.#frame = frame;
    this.#settings = settings;
    this.#interview = interview;
    this.#session = session;
    this.#record = interview.record();
    this.#drafts = settings.bookmark?.readDrafts(this.#record.id) ?? new Map();
    this.replied = this.#record.finished || hasReplies(this.#record);
  }

  get finished() {
    return this.#record.finished;
  }

  get log() {
    return this.#record.log;
  }

  stop() {
    this.#stopped = true;
    this.#closing?.stop();
    this.#interview.free();
  }

  /** @param {string} language */
  changeLanguage(language) {
    if (this.#interview.page.length) this.#change(() => (this.#interview.language = language), false);
    else this.#session.render(false);
  }

  /**
   * Saves the interview as it now stands, and shows what comes next.
   * @param {boolean} focus
   */
  proceed(focus) {
    const { study, bookmark, outbox, kiosk, start } = this.#settings;
    const record = this.#interview.record();
    this.#record = record;
    bookmark?.writeDrafts(record.id, this.#drafts);
    bookmark?.write(record);
    if (record.finished)
      this.#closing = new Closing(this.#frame, this.#settings, this.#interview, this.#session.words());
    this.#session.render(focus);
    if (this.#closing) return void this.#closing.deliver();
    const { kind } = outbox.route;
    if (this.replied && (kiosk || kind !== 'none')) {
      outbox.add(record, kind === 'collector' && !kiosk ? HOLD_SECONDS.collector : HOLD_SECONDS.other);
    }
    // The counts are fetched while the respondent reads, so that no answer waits for the network.
    const isFixed = record.log[record.log.length - 1]?.via === 'fixed';
    if (study.survey.quota?.length && isFixed && !start.preview) studyStatus(outbox.route);
    if (study.survey.crowd) this.#serveCrowd(focus);
  }

  /** @param {boolean} focus */
  show(focus) {
    const words = this.#session.words();
    if (this.#closing) return this.#frame.show(this.#closing.screen(words), focus);
    const { page, need, progress } = this.#interview;
    const missing = page.map(lazyControlOf).find((name) => name && !loadedParts[name]);
    if (missing) {
      loadPart(missing).then(
        () => this.#stopped || this.#session.render(focus),
        (error) => this.#fail(error),
      );
    }
    const { done, total } = progress;
    const label = words.phrase('progress', { n: Math.min(done + 1, total), total });
    this.#frame.show(need || missing ? workingScreen(words) : this.#questions(), focus, { label, share: done / total });
    this.#shownAt = performance.now();
  }

  /**
   * Changes the interview, unless another tab has: then one revision would have two contents.
   * @param {() => unknown} change
   */
  #change(change, focus = true) {
    if (this.#stopped) return;
    const { bookmark, onMovedElsewhere } = this.#settings;
    const place = bookmark?.movedElsewhere();
    if (place) return onMovedElsewhere?.(place);
    change();
    const screenOut = bookmark?.earlierScreenOut(this.#interview.record());
    if (screenOut) onMovedElsewhere?.(screenOut);
    else this.proceed(focus);
  }

  /** @param {boolean} focus */
  async #serveCrowd(focus) {
    const { need } = this.#interview;
    const record = this.#record;
    try {
      const { CrowdBlock } = loadedParts.crowd ?? (await loadPart('crowd'));
      if (this.#stopped || record !== this.#record) return;
      this.#crowd ??= new CrowdBlock(this.#settings);
      const change = await this.#crowd.supply(this.#interview);
      if (change) this.#change(change, focus);
    } catch (error) {
      if (need) this.#fail(error);
    }
  }

  /**
   * A part of the page could not be fetched. Some browsers try again only after a reload, which resumes here.
   * @param {unknown} error
   */
  #fail(error) {
    if (this.#stopped) return;
    const retry = () => (this.#settings.bookmark ? location.reload() : this.proceed(true));
    this.#frame.show(failureScreen(error, retry), true);
  }

  #questions() {
    const interview = this.#interview;
    return questionScreen({
      questions: interview.page,
      words: this.#session.words(),
      draftOf: (question) => {
        const key = draftKey(question);
        return (this.#drafts.has(key) ? this.#drafts.get(key) : interview.draft(question.id)) ?? null;
      },
      onDraft: (question, draft) => {
        this.#drafts.set(draftKey(question), draft);
        this.#settings.bookmark?.writeDrafts(this.#record.id, this.#drafts);
      },
      onReplies: (replies) => this.#change(() => this.#respond(replies)),
      onBack: interview.canGoBack && (() => this.#change(() => interview.back())),
    });
  }

  /** @param {Reply[]} replies One for each question on the screen. */
  #respond(replies) {
    const interview = this.#interview;
    const { outbox, start } = this.#settings;
    const questions = interview.page;
    const ms = (performance.now() - this.#shownAt) / questions.length;
    if (!this.replied) this.#session.onFirstReply();
    this.replied = true;
    if (!start.preview) interview.setFullQuotas(fullQuotas(outbox.route));
    questions.forEach((question, place) => {
      this.#drafts.delete(draftKey(question));
      if (!interview.finished) interview.respond(question.id, replies[place], ms);
    });
  }
}
