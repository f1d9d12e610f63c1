// The open study, as every screen sees it.

/** @import { Backend, CallOptions, Outcome } from '../backend/backend.js' */
/** @import { Edit, Notice, Op, Operations, Overview, Request, Saved, Split, SurveyFile } from '../protocol.js' */
import { isKind } from '../backend/backend.js';
import { saveFile } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { withProgress } from '../ui/progress.js';
import { History } from './history.js';
import { acceptsSplits, keepsOwnVersion } from './questions.js';

/** @typedef {'edit' | 'write' | 'correct' | 'choose'} ChangeOp The requests that change survey.toml. */

/**
 * @typedef {object} ChangeOptions
 * @property {string} [merge] Names a field that is being typed in. Its changes are one step of undo, and of those
 *   that are still waiting only the last is sent. So each must set the field's whole value.
 * @property {(splits: Split[]) => Promise<boolean>} [onSplits] Asks in place of the usual dialog.
 */

/**
 * - `edit`: this tab changed survey.toml.
 * - `replaced`: undo, redo or another tab did, so whatever shows it must be drawn again.
 * - `overview`: `overview` is new, as after any change of files.
 * - `saving`: `unsaved` or `obstacle` changed.
 * @typedef {'edit' | 'replaced' | 'overview' | 'saving'} StudyEvent
 */

const RETRY_MS = 3000;
/** While someone types, the overview waits for a pause. */
const OVERVIEW_DELAY_MS = 300;

export class Study {
  history = new History();
  /** The number of changes that are not stored yet. */
  unsaved = 0;
  /** Why they cannot be stored for now. They are tried again. */
  obstacle = '';
  /** @type {Notice[]} What reading its file found, if the study was made in this tab. */
  draftNotices = [];
  /** @type {Notice[]} What a check of the survey warns of. */
  warnings = [];
  #events = new EventTarget();
  /** @type {Promise<unknown>} */
  #line = Promise.resolve();
  /** @type {{ merge: string | undefined, isOutdated: boolean } | undefined} */
  #lastWaiting;
  /** Rises when survey.toml is replaced, which outdates the paths of the changes that wait. */
  #generation = 0;
  #overviewTimer = 0;

  /**
   * @param {Backend} backend
   * @param {Overview} overview
   * @param {SurveyFile} survey
   */
  constructor(backend, overview, survey) {
    this.backend = backend;
    this.overview = overview;
    this.survey = survey;
  }

  /**
   * Gives nothing if the backend has no study yet.
   * @param {Backend} backend
   */
  static async open(backend) {
    const overview = /** @type {Overview} */ ((await backend.call({ op: 'overview' })).reply);
    if (!overview.exists) return undefined;
    return new Study(backend, overview, /** @type {SurveyFile} */ ((await backend.call({ op: 'survey' })).reply));
  }

  /**
   * @param {StudyEvent} type
   * @param {() => unknown} listener
   * @param {AbortSignal} signal Ends the listening.
   */
  on(type, listener, signal) {
    this.#events.addEventListener(type, listener, { signal });
  }

  /** @param {StudyEvent} type */
  #tell(type) {
    this.#events.dispatchEvent(new Event(type));
  }

  /**
   * @template {Op} O
   * @param {O} op
   * @param {object} [request]
   * @param {CallOptions} [options]
   */
  #send(op, request, options) {
    const outcome = this.backend.call(/** @type {Request} */ ({ ...request, op }), options);
    return /** @type {Promise<Outcome<O>>} */ (outcome);
  }

  /** Waits for the changes so far, unless they are stuck: a study that cannot be saved must still be readable. */
  async settled() {
    if (!this.obstacle) await this.#line;
  }

  /**
   * Any request but a change of survey.toml. It sees the changes that were made before it.
   * @template {Exclude<Op, ChangeOp>} O
   * @param {O} op
   * @param {Operations[O]['request']} [request]
   * @param {CallOptions} [options]
   * @returns {Promise<Outcome<O>>}
   */
  async call(op, request, options) {
    await this.settled();
    const outcome = await this.#send(op, request, options);
    if (outcome.changed.length || op === 'publish') await this.refresh().catch(() => {});
    return outcome;
  }

  /**
   * `call`, with a progress bar and Cancel. A download is saved as a file.
   * @template {Exclude<Op, ChangeOp>} O
   * @param {string} label Such as "Fitting the model".
   * @param {O} op
   * @param {Operations[O]['request']} [request]
   * @param {File[]} [uploads]
   */
  async run(label, op, request, uploads) {
    const askFirst = (/** @type {Event} */ event) => event.preventDefault();
    addEventListener('beforeunload', askFirst);
    const work = withProgress(label, (options) => this.call(op, request, { ...options, uploads }));
    const outcome = await work.finally(() => removeEventListener('beforeunload', askFirst));
    if (outcome.download) saveFile(outcome.download.name, outcome.download);
    return outcome;
  }

  /**
   * @param {Edit[]} edits
   * @param {ChangeOptions} [options]
   */
  async edit(edits, options) {
    return (await this.change('edit', { edits }, options))?.reply;
  }

  /**
   * @param {string} text
   * @param {ChangeOptions} [options]
   */
  async write(text, options) {
    return (await this.change('write', { text }, options))?.reply;
  }

  /**
   * Changes survey.toml, after the changes before it. Gives nothing if the change was not made: a later one took its
   * place, or the researcher thought better of it. In the second case `replaced` fires.
   * @template {ChangeOp} O
   * @param {O} op
   * @param {Omit<Operations[O]['request'], 'base'>} request
   * @param {ChangeOptions} [options]
   * @returns {Promise<Outcome<O> | undefined>}
   */
  change(op, request, { merge, onSplits = acceptsSplits } = {}) {
    if (merge && this.#lastWaiting?.merge === merge) this.#lastWaiting.isOutdated = true;
    const waiting = { merge, isOutdated: false };
    const generation = this.#generation;
    const result = this.#inTurn(async () => {
      if (waiting.isOutdated || generation !== this.#generation) return undefined;
      const outcome = await this.#save(op, request, onSplits);
      if (!outcome) return undefined;
      const { survey } = savedOf(outcome);
      if (survey.text !== this.survey.text) this.history.record(this.survey.text, merge);
      this.#adopt(survey, 'edit');
      return outcome;
    });
    this.#lastWaiting = waiting;
    return result;
  }

  undo = () => this.#travel('past');
  redo = () => this.#travel('future');

  /** @param {'past' | 'future'} direction */
  #travel(direction) {
    return this.#inTurn(async () => {
      const text = this.history[direction].at(-1);
      const outcome = text !== undefined && (await this.#save('write', { text }, acceptsSplits));
      if (!outcome) return;
      this.history.moved(direction, this.survey.text);
      this.#adopt(outcome.reply.survey, 'replaced');
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} task
   */
  #inTurn(task) {
    this.#lastWaiting = undefined;
    this.unsaved += 1;
    this.#tell('saving');
    const result = this.#line.then(task).finally(() => {
      this.unsaved -= 1;
      this.#tell('saving');
    });
    this.#line = result.catch(() => {});
    return result;
  }

  /**
   * Sends a change, and settles any conflict or split with the researcher.
   * @template {ChangeOp} O
   * @param {O} op
   * @param {object} request
   * @param {(splits: Split[]) => Promise<boolean>} onSplits
   * @returns {Promise<Outcome<O> | undefined>}
   */
  async #save(op, request, onSplits) {
    try {
      const outcome = await this.#persist(op, { ...request, base: this.survey.revision });
      const saved = savedOf(outcome);
      if (saved.is_saved) return outcome;
      if (await onSplits(saved.splits)) return await this.#save(op, { ...request, accept_splits: true }, onSplits);
      this.#adopt(this.survey, 'replaced');
      return undefined;
    } catch (error) {
      if (!isKind(error, 'Conflict')) throw error;
      return (await this.#settleConflict()) ? this.#save(op, request, onSplits) : undefined;
    }
  }

  /** Gives whether this tab's version is the stored one again. */
  async #settleConflict() {
    const keepsOwn = await keepsOwnVersion();
    const theirs = (await this.#persist('survey', {})).reply;
    this.history.record(keepsOwn ? theirs.text : this.survey.text);
    if (keepsOwn) await this.#persist('write', { base: theirs.revision, text: this.survey.text, accept_splits: true });
    else this.#adopt(theirs, 'replaced');
    return keepsOwn;
  }

  /**
   * Tries until the network or the store gives way.
   * @template {Op} O
   * @param {O} op
   * @param {object} request
   */
  async #persist(op, request) {
    try {
      for (;;) {
        try {
          return await this.#send(op, request);
        } catch (error) {
          if (!isKind(error, 'Unreachable', 'StoreFailed')) throw error;
          this.obstacle = messageOf(error);
          this.#tell('saving');
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    } finally {
      this.obstacle = '';
    }
  }

  /**
   * @param {SurveyFile} survey
   * @param {'edit' | 'replaced'} event
   */
  #adopt(survey, event) {
    this.survey = survey;
    if (event === 'replaced') this.#generation += 1;
    this.#tell(event);
    clearTimeout(this.#overviewTimer);
    this.#overviewTimer = setTimeout(() => this.refresh().catch(() => {}), OVERVIEW_DELAY_MS);
  }

  /** Reads the overview again, and survey.toml too if someone else has changed it. */
  async refresh() {
    const known = this.survey;
    const { reply: overview, notices } = await this.#send('overview');
    const isNew = JSON.stringify([overview, notices]) !== JSON.stringify([this.overview, this.warnings]);
    this.warnings = notices;
    this.overview = overview;
    if (overview.exists && overview.revision !== known.revision) {
      const survey = (await this.#send('survey')).reply;
      // A change that is under way finds the conflict by itself.
      if (!this.unsaved && this.survey === known) {
        this.history.record(known.text);
        this.#adopt(survey, 'replaced');
        this.#tell('saving');
      }
    }
    if (isNew) this.#tell('overview');
  }
}

/** @param {Outcome<ChangeOp>} outcome */
const savedOf = ({ reply }) => /** @type {Saved} */ ('saved' in reply ? reply.saved : reply);
