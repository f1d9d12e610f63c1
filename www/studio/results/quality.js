// Suspect interviews, to leave out with a tick, and how each question fared.

/** @import { QuestionFieldwork, Suspects } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { button } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { dataTable, replaceIfChanged } from '../ui/figures.js';
import { counted, dateAndTime, percent, sentence, whole } from '../ui/format.js';
import { badge, card, row } from '../ui/layout.js';
import { toast } from '../ui/toast.js';
import { noInterviews } from './records.js';

/** @typedef {{ id: string, reasons: string[], started?: string, seconds?: number | null, isExcluded: boolean }} Listed */

/** More at once would be slow to draw. */
const PAGE_SIZE = 100;

class SuspectList {
  #field;
  /** @type {Map<string, Listed>} A row keeps its place when it is ticked, so that the next click finds the next row. */
  #listed = new Map();
  #limit = PAGE_SIZE;
  #summary = h('p', { class: 'grow muted', role: 'status' });
  #all = button('Leave them all out', () => this.#excludeAll());
  #table = h('div', { class: 'stack suspects' });
  #rules = h('div');
  /** @type {Promise<unknown>} Ticks are stored in order, and a reading waits for them. */
  #line = Promise.resolve();
  #ticks = 0;

  /** @param {Field} field */
  constructor(field) {
    this.#field = field;
    this.node = card('Suspect interviews', row(this.#summary, this.#all), this.#table, this.#rules);
  }

  async read() {
    const ticks = this.#ticks;
    await this.#line;
    const { reply } = await this.#field.study.call('suspects', {}, { signal: this.#field.signal });
    if (ticks === this.#ticks) this.#adopt(reply);
  }

  /** @param {Suspects} reply */
  #adopt({ suspects, excluded, rules }) {
    const excludedIds = new Set(excluded.map(({ id }) => id));
    const present = new Set([...excludedIds, ...suspects.map(({ id }) => id)]);
    for (const id of this.#listed.keys()) if (!present.has(id)) this.#listed.delete(id);
    for (const suspect of suspects) this.#listed.set(suspect.id, { ...suspect, isExcluded: false });
    for (const { id, reason } of excluded)
      this.#listed.set(id, { id, reasons: reason ? [reason] : [], ...this.#listed.get(id), isExcluded: true });
    const lines = rules.map(({ reason, rule }) => h('p', {}, h('b', {}, `${sentence(reason)}: `), rule));
    if (!this.#rules.firstChild)
      fill(this.#rules, h('details', { class: 'notes' }, h('summary', {}, 'What makes a suspect'), ...lines));
    this.#draw();
  }

  #draw() {
    const listed = [...this.#listed.values()];
    const focused = this.#table.contains(document.activeElement) && document.activeElement?.id;
    const rows = listed.slice(0, this.#limit).map((interview) => this.#row(interview));
    const table = dataTable('Suspect interviews', ['Leave out', 'Why', 'Started', { number: 'Seconds' }], rows);
    const showMore = () => {
      this.#limit += PAGE_SIZE;
      this.#draw();
    };
    const more =
      listed.length > this.#limit && row(button(`Show more (${whole(listed.length - this.#limit)} left)`, showMore));
    fill(this.#table, rows.length > 0 && table, more);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    this.#summarise();
  }

  #summarise() {
    const kept = this.#kept.length;
    const left = this.#listed.size - kept;
    const text = `${counted(kept, 'suspect')} in the results, and ${whole(left)} left out. A tick deletes nothing, and can be taken back.`;
    fill(this.#summary, this.#listed.size ? text : 'None of the interviews looks careless or repeated.');
    this.#all.hidden = !kept;
  }

  get #kept() {
    return [...this.#listed.values()].filter(({ isExcluded }) => !isExcluded);
  }

  /** @param {Listed} interview */
  #row(interview) {
    const { id, reasons, started, seconds, isExcluded } = interview;
    const box = h('input', {
      type: 'checkbox',
      id: `exclude-${id}`,
      checked: isExcluded,
      'aria-label': `Leave out ${id}`,
    });
    box.onchange = () => this.#set([interview], box.checked);
    const time = Date.parse(started ?? '');
    return [
      h('label', { class: 'check' }, box, h('code', { class: 'clipped', title: id }, id)),
      row(...reasons.map((reason) => badge('warn', reason))),
      isNaN(time) ? '–' : dateAndTime(time),
      seconds == null ? '–' : whole(seconds),
    ];
  }

  async #excludeAll() {
    const kept = this.#kept;
    const saving = this.#set(kept, true);
    this.#draw();
    await saving;
    const undo = async () => {
      await this.#set(kept, false);
      await this.read();
    };
    toast(`Left out ${counted(kept.length, 'interview')}.`, { action: { label: 'Undo', run: undo } });
  }

  /**
   * @param {Listed[]} interviews
   * @param {boolean} isExcluded
   */
  async #set(interviews, isExcluded) {
    this.#ticks += 1;
    for (const interview of interviews) interview.isExcluded = isExcluded;
    this.#summarise();
    const request = isExcluded
      ? { add: interviews.map(({ id, reasons }) => ({ id, reason: reasons.join('; ') })) }
      : { remove: interviews.map(({ id }) => id) };
    const saving = this.#line.then(() => this.#field.study.call('exclude', request));
    this.#line = saving.catch(() => {
      for (const interview of interviews) interview.isExcluded = !isExcluded;
      this.#draw();
    });
    await saving;
  }
}

/** @param {QuestionFieldwork[]} questions */
function questionTable(questions) {
  const rows = questions.map(({ id, text, shown, skipped, dont_know, left_here, median_seconds }) => [
    h('bdi', {}, text || id),
    whole(shown),
    ...[skipped, dont_know].map((count) => (shown ? percent(count / shown) : '–')),
    whole(left_here),
    median_seconds?.toFixed(1) ?? '–',
  ]);
  const numbers = ['Shown', 'Skipped', 'Don’t know', 'Left here', 'Median seconds'].map((number) => ({ number }));
  return dataTable('Each question in the field', ['Question', ...numbers], rows);
}

/** @param {Field} field */
export async function qualityPart(field) {
  const node = h('div', { class: 'stack' });
  const suspects = new SuspectList(field);
  const table = h('div', { class: 'question-fieldwork' });
  const questions = card('Each question', table);
  const draw = async () => {
    const { interviews, left_out } = field.fieldwork;
    if (!interviews && !left_out.excluded) {
      fill(
        node,
        noInterviews(field, 'Speeders, straight-liners, failed attention checks and repeats are listed here.'),
      );
      return;
    }
    await suspects.read();
    replaceIfChanged(table, questionTable(field.fieldwork.questions));
    if (!node.contains(questions)) fill(node, suspects.node, questions);
  };
  field.onChange(draw);
  await draw();
  return [node];
}
