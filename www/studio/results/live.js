// Figures that follow the field.

/** @import { Fieldwork, Notice, Scope } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
import { callAdmin } from '../backend/token.js';
import { h } from '../ui/dom.js';
import { replaceIfChanged } from '../ui/figures.js';
import { messageOf, sentence } from '../ui/format.js';
import { notice } from '../ui/layout.js';
import { isTermOf, termsOf } from './scope.js';

const POLL_MS = 4000;

/**
 * Runs a task again and again while the tab is in view, each time once the last has ended.
 * @param {() => Promise<unknown>} task
 * @param {AbortSignal} signal
 */
export async function poll(task, signal, pause = POLL_MS) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (signal.aborted) return;
    if (!document.hidden) await task();
  }
}

/**
 * One of the collector's own routes, as JSON.
 * @param {string} path
 * @param {string} [method]
 * @param {unknown} [body]
 */
export const askCollector = async (path, method, body) =>
  (await callAdmin(path, { method, body: JSON.stringify(body) })).json();

/** @type {WeakMap<Study, Scope>} The charts and the downloads share it, so that they show the same numbers. */
const scopes = new WeakMap();

/** What every part of Results works from. */
export class Field {
  /** Says when the figures have stopped coming. */
  outage = h('div');
  /** @type {(() => unknown)[]} */
  #listeners = [];
  #readings = 0;

  /**
   * @param {Study} study
   * @param {{ reply: Fieldwork, notices: Notice[] }} first
   * @param {AbortSignal} signal
   */
  constructor(study, { reply, notices }, signal) {
    this.study = study;
    this.signal = signal;
    this.fieldwork = reply;
    this.notices = notices;
    this.scope = scopes.get(study) ?? {};
    scopes.set(study, this.scope);
    const names = reply.variables.map(({ name }) => name);
    const isKnown = (/** @type {string} */ term) => names.some((name) => isTermOf(term, name));
    this.scope.by = this.scope.by?.filter((split) => termsOf(split).every(isKnown));
    if (!names.includes(this.scope.weight ?? '')) delete this.scope.weight;
    if (study.overview.has_collector) poll(() => this.refresh(), signal);
    study.on('overview', () => this.refresh(), signal);
  }

  /** Whether a collector is taking interviews, and so has routes of its own. */
  get isCollecting() {
    return this.study.overview.live_version !== null;
  }

  /** @param {() => unknown} listener Called after each reading. If it rejects, the figures are said not to be live. */
  onReading(listener) {
    this.#listeners.push(listener);
  }

  /** @param {() => unknown} listener Called when the interviews are no longer the same. */
  onChange(listener) {
    let known = JSON.stringify(this.fieldwork);
    this.onReading(async () => {
      const present = JSON.stringify(this.fieldwork);
      if (present === known) return;
      await listener();
      known = present;
    });
  }

  async refresh() {
    const reading = ++this.#readings;
    try {
      const { reply, notices } = await this.study.call('fieldwork', {}, { signal: this.signal });
      if (reading !== this.#readings) return;
      this.fieldwork = reply;
      this.notices = notices;
      await Promise.all(this.#listeners.map((listener) => listener()));
      replaceIfChanged(this.outage);
    } catch (error) {
      replaceIfChanged(this.outage, notice('bad', `These figures are not live. ${sentence(messageOf(error))}`));
    }
  }
}
