/** @import * as Api from '../package/interview.js' */
/** @import { Pass } from './bindings.js' */
/** @import { Stage, Study } from './study.js' */
import { draw, idOf, newKey } from './bindings.js';
import { conditionHolds } from './condition.js';
import { enterReply, wellFormed } from './reply.js';
import { BANK_VIAS, questionOf, questionsLeft, stageOf } from './stages.js';

const CROWD_STREAM = 1;

/**
 * One respondent's pass through the whole questionnaire. The record is its only state: the rest is rebuilt
 * from the log on a resume or a Back. package/interview.d.ts documents the public members.
 * @implements {Api.Interview}
 */
export class Interview {
  /** @type {Api.Question[]} */
  page = [];
  /** @type {Api.Need | undefined} */
  need;
  #study;
  #record;
  #began = Date.now();
  #stage = 0;
  /** @type {Pass | undefined} */
  #pass;
  /** How many of the pass's steps are in the log. */
  #steps = 0;

  /**
   * @param {Study} study
   * @param {Api.InterviewRecord} record
   */
  constructor(study, record) {
    this.#study = study;
    this.#record = record;
    this.#reopen();
  }

  get finished() {
    return this.#record.finished;
  }

  get language() {
    return this.#record.language;
  }

  set language(language) {
    if (this.finished || language === this.language) return;
    this.#record.language = language;
    this.#record.revision++;
  }

  get canGoBack() {
    const { log } = this.#record;
    const previous = log[log.length - this.page.length - 1];
    if (!this.#study.survey.back || !this.page.length || !previous) return false;
    // Checks are drawn from the answers before them, and an open answer has gone to the crowd.
    const frozen = log[log.length - 1].via === 'check' && previous.via !== 'check';
    return !frozen && !(previous.answer && this.#study.stages[stageOf(this.#study, previous)].kind === 'open');
  }

  get progress() {
    const done = this.#record.log.length - this.page.length;
    const left = this.finished ? 0 : questionsLeft(this.#study, this.#record, this.#stage, this.#holds);
    return { done, total: done + this.page.length + left };
  }

  /** @type {Api.Interview['respond']} */
  respond(id, reply, ms) {
    const { page } = this;
    const { log } = this.#record;
    const first = log.length - page.length;
    let place = 0;
    while (place < page.length && page[place].id !== id) place++;
    const entry = log[first + place];
    if (entry?.status !== 'shown') throw new RangeError(`Question "${id}" is not waiting for an answer.`);
    enterReply(entry, page[place], reply);
    if (ms !== undefined) entry.ms = Math.min((entry.ms ?? 0) + (Math.round(Math.max(ms, 0)) || 0), 2 ** 32 - 1);
    this.#record.revision++;
    if (this.#study.stages[this.#stage].kind === 'bank') {
      this.#pass?.respond(/** @type {number} */ (this.#study.places.get(id)), /** @type {number} */ (entry.answer));
    }
    for (let other = first; other < log.length; other++) if (log[other].status === 'shown') return;
    const rule = page[place].screen_out_if;
    if (rule && this.#holds(rule)) {
      this.#record.screened_out = true;
      this.#stage = this.#study.stages.length;
    }
    this.#advance();
  }

  back() {
    if (!this.canGoBack) throw new RangeError('This interview cannot go back from here.');
    const { log } = this.#record;
    log.length -= this.page.length;
    const reopened = log.filter((entry) => entry.page === log[log.length - 1].page);
    const before = reopened.map((entry) => ({ ...entry }));
    for (const entry of reopened) Object.assign(entry, { status: 'shown', answer: undefined });
    this.#record.revision++;
    this.#reopen();
    return before;
  }

  /** @param {string | null} wording */
  supplyWording(wording) {
    const { need } = this;
    if (need?.kind !== 'wording') throw new RangeError('This interview does not need a wording.');
    this.#record.revision++;
    this.need = undefined;
    if (wording) return this.#show({ question: need.question, via: 'own', text: wellFormed(wording) });
    this.#stage++;
    this.#advance();
  }

  /** @param {Api.Snapshot} from */
  supplySnapshot({ snapshot, items }) {
    if (this.need?.kind !== 'snapshot') throw new RangeError('This interview does not need a snapshot.');
    const chances = Float64Array.from(items, (item) => item.chance);
    const drawn = [...draw(chances, this.#record.seed, CROWD_STREAM)].map((place) => items[place]);
    this.#record.drawn = { snapshot, items: drawn };
    this.#record.revision++;
    this.#advance();
  }

  predictions() {
    const bank = this.#study.survey.question;
    const answered = new Set(
      this.#record.log.map((entry) => BANK_VIAS.includes(entry.via) && entry.status === 'answered' && entry.question),
    );
    return this.#consult((pass) => pass.predictions()).map((prediction, place) => {
      return { question: bank[place].id, ...prediction, answered: answered.has(bank[place].id) };
    });
  }

  scores() {
    const [factors, scales] = this.#consult((pass) => pass.scores());
    return {
      factors,
      scales: Object.fromEntries(this.#study.design.scales.map(({ id }, place) => [id, scales[place]])),
    };
  }

  /** @returns {Api.InterviewRecord} */
  record() {
    const record = this.#record;
    // Hashing waits until here, so that a simulation which wants no record does not pay for it.
    if (!record.key) {
      record.key = newKey();
      record.id = idOf(record.key);
      record.started = new Date(this.#began).toISOString();
      record.arm = this.#consult((pass) => pass.arm());
    }
    return JSON.parse(JSON.stringify(record));
  }

  free() {
    this.#pass?.free();
    this.#pass = undefined;
  }

  /** @param {string} id */
  #answerTo = (id) => this.#record.log.find((entry) => entry.question === id)?.answer;

  /** @param {Api.Condition} condition */
  #holds = (condition) => conditionHolds(condition, this.#answerTo, this.#record.parameters ?? {});

  /** Follows the log and never chooses again, since a near tie could fall the other way on another machine. */
  #replay() {
    const { bank, model, places } = this.#study;
    const { seed, parameters, log } = this.#record;
    const pass = bank.start(
      seed,
      model.covariates.map(({ id }) => String(this.#answerTo(id) ?? parameters?.[id] ?? '').trim()),
    );
    this.#steps = 0;
    for (const { question, via, status, answer } of log) {
      if (!BANK_VIAS.includes(via)) continue;
      const item = places.get(question) ?? -1;
      pass.restore(item, BANK_VIAS.indexOf(via));
      if (status !== 'shown') pass.respond(item, /** @type {number} */ (answer));
      this.#steps++;
    }
    return pass;
  }

  /**
   * Until the bank begins the covariates may yet change, so no pass is kept.
   * @template T
   * @param {(pass: Pass) => T} read
   */
  #consult(read) {
    const pass = this.#pass ?? this.#replay();
    const result = read(pass);
    if (pass !== this.#pass) pass.free();
    return result;
  }

  #reopen() {
    this.free();
    if (this.finished) return;
    const { log } = this.#record;
    const last = log[log.length - 1];
    if (last) this.#stage = stageOf(this.#study, last);
    const shown = log.filter((entry) => entry.page === last.page);
    if (!shown.some((entry) => entry.status === 'shown')) return this.#advance();
    this.page = shown.map((entry) => questionOf(this.#study, entry));
  }

  #advance() {
    const { stages } = this.#study;
    this.page = [];
    this.need = undefined;
    for (; this.#stage < stages.length; this.#stage++) {
      this.#enter(stages[this.#stage]);
      if (this.page.length || this.need) return;
    }
    this.#record.finished = true;
    this.#record.drawn = undefined;
  }

  /**
   * Fills the page or raises a need, unless the stage has nothing more to ask.
   * @param {Stage} stage
   */
  #enter(stage) {
    if (stage.kind === 'bank') return this.#chooseFromBank();
    const { log, drawn } = this.#record;
    /** @type {(id: string, via: string) => boolean} */
    const logged = (id, via) => log.some((entry) => entry.question === id && entry.via === via);
    if (stage.kind === 'crowd') {
      const item = drawn?.items.find(({ id }) => !logged(id, 'crowd'));
      if (!drawn) this.need = { kind: 'snapshot' };
      else if (item)
        this.#show({
          question: item.id,
          via: 'crowd',
          snapshot: drawn.snapshot,
          probability: item.chance,
          text: item.text,
        });
      return;
    }
    const { id, show_if } = stage.question;
    if (stage.kind === 'own') {
      const text = this.#answerTo(id);
      if (text && !logged(id, 'own')) this.need = { kind: 'wording', question: id, text: String(text) };
    } else if (!logged(id, 'fixed') && (!show_if || this.#holds(show_if))) {
      this.#show({ question: id, via: 'fixed' });
    }
  }

  #chooseFromBank() {
    const pass = (this.#pass ??= this.#replay());
    const page = this.#nextPageNumber();
    for (const count = pass.advance(); this.#steps < count; this.#steps++) {
      const question = this.#study.survey.question[pass.item(this.#steps)];
      const via = BANK_VIAS[pass.via(this.#steps)];
      const probability = via === 'rule' ? undefined : pass.chance(this.#steps) || undefined;
      this.#record.log.push({ question: question.id, via, status: 'shown', answer: undefined, probability, page });
      this.page.push(question);
    }
  }

  /** @param {Omit<Api.Entry, 'status' | 'page'>} fields */
  #show(fields) {
    /** @type {Api.Entry} */
    const entry = { ...fields, status: 'shown', page: this.#nextPageNumber() };
    this.#record.log.push(entry);
    this.page = [questionOf(this.#study, entry)];
  }

  #nextPageNumber() {
    const { log } = this.#record;
    return log.length ? log[log.length - 1].page + 1 : 1;
  }
}
