/** @import * as Api from '../package/interview.js' */
/** @import { Flow } from './bindings.js' */
/** @import { Study } from './study.js' */
import { idOf, newKey } from './bindings.js';
import { replyOf, toEngine, wellFormed } from './reply.js';

/** @typedef {Omit<Api.InterviewRecord, keyof Api.FlowState>} Envelope What a record holds besides the flow's state. */

/**
 * One respondent's pass through the whole questionnaire. The engine's flow makes every decision and keeps the log.
 * This gives it names, and the rest of the record. package/interview.d.ts documents the public members.
 * @implements {Api.Interview}
 */
export class Interview {
  /** @type {Api.Question[]} */
  page = [];
  /** @type {Api.Need | undefined} */
  need;
  finished = false;
  #study;
  #envelope;
  #began = Date.now();
  /** @type {Flow | undefined} */
  #running;
  /** @type {string[]} */
  #fullQuotas = [];
  /** @type {Api.FlowState | undefined} What to start the flow from, while it is not running. */
  #saved;

  /**
   * @param {Study} study
   * @param {Envelope} envelope
   * @param {Api.FlowState} [state]
   */
  constructor(study, envelope, state) {
    this.#study = study;
    this.#envelope = envelope;
    this.#saved = state;
    this.#readPage();
  }

  get language() {
    return this.#envelope.language;
  }

  set language(language) {
    if (this.finished || language === this.language) return;
    this.#envelope.language = language;
    this.#flow.touch();
  }

  get canGoBack() {
    return this.#flow.canGoBack();
  }

  get progress() {
    return { done: this.#flow.done(), total: this.#flow.total() };
  }

  /** @type {Api.Interview['respond']} */
  respond(id, reply, ms) {
    const place = this.#placeOf(id);
    if (place < 0) throw new RangeError(`Question "${id}" is not waiting for an answer.`);
    if (typeof reply === 'number') this.#flow.respondWithCode(place, reply, ms);
    else this.#flow.respond(place, toEngine(reply), ms);
    this.#readPage();
  }

  /** @param {string} id */
  draft(id) {
    const entry = this.#flow.earlierReply(this.#placeOf(id));
    return entry && replyOf(entry);
  }

  /** @type {Api.Interview['answer']} */
  answer(id) {
    return this.#flow.answer(id);
  }

  /** @returns {Api.Entry[]} */
  back() {
    this.#flow.back();
    this.#readPage();
    return this.page.map((_, place) => this.#flow.entryAt(place));
  }

  /** @param {string | null} wording */
  supplyWording(wording) {
    this.#flow.supplyWording(wording ? wellFormed(wording) : undefined);
    this.#readPage();
  }

  /** @param {Api.Snapshot} snapshot */
  supplySnapshot(snapshot) {
    this.#flow.supplySnapshot(snapshot);
    this.#readPage();
  }

  /** @param {string[]} ids */
  setFullQuotas(ids) {
    this.#flow.setFullQuotas(ids);
    this.#fullQuotas = ids;
    this.#readPage();
  }

  /** @returns {Api.Prediction[]} */
  predictions() {
    /** @type {Omit<Api.Prediction, 'question' | 'answered'>[]} */
    const predictions = this.#flow.predictions();
    /** @type {Api.FlowState} */
    const { log } = this.#flow.state();
    const answered = new Set(log.map((entry) => entry.status === 'answered' && entry.question));
    return this.#study.survey.question.map(({ id }, place) => ({
      question: id,
      ...predictions[place],
      answered: answered.has(id),
    }));
  }

  scores() {
    /** @type {{ factors: Api.Score[], scales: Api.Score[] }} */
    const { factors, scales } = this.#flow.scores();
    return {
      factors,
      scales: Object.fromEntries(this.#study.design.scales.map(({ id }, place) => [id, scales[place]])),
    };
  }

  /** @returns {Api.InterviewRecord} */
  record() {
    const envelope = this.#envelope;
    // Hashing waits until here, so that a simulation which wants no record does not pay for it.
    if (!envelope.key) {
      envelope.key = newKey();
      envelope.id = idOf(envelope.key);
      envelope.started = new Date(this.#began).toISOString();
      envelope.arm = this.#flow.arm();
    }
    return JSON.parse(JSON.stringify({ ...envelope, ...this.#flow.state() }));
  }

  free() {
    if (!this.#running) return;
    this.#saved = this.#running.state();
    this.#running.free();
    this.#running = undefined;
  }

  get #flow() {
    if (!this.#running) {
      const { seed, parameters = {} } = this.#envelope;
      this.#running = this.#study.questionnaire.start(seed, Object.entries(parameters), this.#saved);
      if (this.#fullQuotas.length) this.#running.setFullQuotas(this.#fullQuotas);
    }
    return this.#running;
  }

  /** @param {string} id */
  #placeOf(id) {
    return this.page.findIndex((question) => question.id === id);
  }

  #readPage() {
    const flow = this.#flow;
    this.page = [];
    for (let place = 0, index; (index = flow.questionAt(place)) >= 0; place++) {
      this.page.push(this.#asShown(this.#study.questions[index], place));
    }
    const isWaiting = this.page.length > 0;
    this.finished = !isWaiting && flow.finished();
    this.need = isWaiting ? undefined : this.#needOf(flow.need());
  }

  /**
   * A question with what is particular to this showing: the order of its options, or the crowd item that it asks about.
   * @param {Api.Question} question
   * @param {number} place
   * @returns {Api.Question}
   */
  #asShown(question, place) {
    const isRating = !question.id;
    if (!isRating && !question.shuffle) return question;
    /** @type {Api.Entry} */
    const entry = this.#flow.entryAt(place);
    return isRating ? { ...question, id: entry.question, item: entry.text } : { ...question, order: entry.order };
  }

  /**
   * @param {number | undefined} index Of the open question that needs a wording, or -1 for a snapshot.
   * @returns {Api.Need | undefined}
   */
  #needOf(index) {
    if (index === undefined) return undefined;
    if (index < 0) return { kind: 'snapshot' };
    const { id } = this.#study.questions[index];
    return { kind: 'wording', question: id, text: String(this.answer(id)) };
  }
}
