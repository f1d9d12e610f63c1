// The pilot's columns, with the doubtful ones first.

/** @import { Column, Columns } from '../protocol.js' */
/** @import { Correction, Owner } from './row.js' */
/** @import { Study } from '../study/study.js' */
import { button, segmented } from '../ui/controls.js';
import { confirm } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { counted, sentence } from '../ui/format.js';
import { emptyState } from '../ui/layout.js';
import { toast } from '../ui/toast.js';
import { bulkBar } from './bulk.js';
import { ColumnRow } from './row.js';
import { signatureOf } from './values.js';

/** The rows that are drawn at a time. More follow as the end comes near. */
const BATCH = 30;
const UNASKED_ROLES = ['left_out', 'parameter', 'participant_id'];

/** @type {Record<string, { label: string, takes: (column: Column) => boolean }>} */
const FILTERS = {
  all: { label: 'All', takes: () => true },
  doubtful: { label: 'To check', takes: ({ doubt }) => Boolean(doubt) },
  used: { label: 'In the survey', takes: ({ role }) => role !== 'left_out' },
  leftOut: { label: 'Left out', takes: ({ role }) => role === 'left_out' },
};

/**
 * Doubtful columns come first, then the questions, and last what an export adds of its own.
 * @param {Column} column
 */
function rankOf({ doubt, kind }) {
  if (doubt) return 0;
  return kind ? 1 : 2;
}

/**
 * An arrow key on a closed select would make a correction for each option that it passes.
 * @param {KeyboardEvent} event
 */
function openSelectOnArrow(event) {
  const { target, key } = event;
  if (!(target instanceof HTMLSelectElement) || !key.startsWith('Arrow') || !target.showPicker) return;
  event.preventDefault();
  target.showPicker();
}

/** @implements {Owner} */
export class ColumnList {
  #study;
  #onChange;
  /** @type {ColumnRow[]} Their order stays, so that no row jumps away as it is corrected. */
  #all;
  /** @type {ColumnRow[]} */
  #matching = [];
  /** @type {ColumnRow | undefined} */
  #lastTicked;
  #filter = 'all';
  #search = h('input', { type: 'search', placeholder: 'Find a column', 'aria-label': 'Find a column' });
  #tickAll = h('input', { type: 'checkbox', 'aria-label': 'Select all of these columns' });
  #list = h('ul', { class: 'column-list' });
  #more = button('Show more', () => this.#showMore(), { kind: 'quiet' });
  #none = emptyState({ icon: 'search', title: 'No column matches', text: 'Try another word, or choose All.' });
  #bulk = bulkBar({
    ticked: () => this.#ticked(),
    correct: (correction) => this.#correctTicked(correction),
    clear: () => {
      this.#tick(this.#all, false);
      this.#tickAll.focus({ preventScroll: true });
    },
  });

  /**
   * @param {Study} study
   * @param {Columns} pilot
   * @param {{ onChange: (pilot: Columns) => void, signal: AbortSignal }} screen
   */
  constructor(study, pilot, { onChange, signal }) {
    this.#study = study;
    this.#onChange = onChange;
    this.rows = pilot.rows;
    const doubtfulFirst = pilot.columns.toSorted((a, b) => rankOf(a) - rankOf(b));
    this.#all = doubtfulFirst.map((column) => new ColumnRow(column, this));
    this.#search.addEventListener('input', () => this.#match());
    this.#tickAll.addEventListener('change', () => this.#tick(this.#matching, this.#tickAll.checked));
    const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && this.#showMore(), {
      rootMargin: '800px',
    });
    nearEnd.observe(this.#more);
    signal.addEventListener('abort', () => nearEnd.disconnect());
    this.node = this.#layout();
    this.#match();
  }

  #layout() {
    const options = Object.entries(FILTERS).map(([name, { label }]) => /** @type {[string, string]} */ ([name, label]));
    const filters = segmented('Show', options, this.#filter, (filter) => {
      this.#filter = filter;
      this.#match();
    });
    const headings = ['Column', 'Answers', 'Kind', 'Role'].map((text) => h('span', { 'aria-hidden': 'true' }, text));
    const head = h(
      'div',
      { class: 'column-line column-head' },
      h('label', { class: 'column-tick' }, this.#tickAll),
      ...headings,
    );
    return h(
      'div',
      { class: 'stack columns', onkeydown: openSelectOnArrow },
      h('div', { class: 'row spread' }, filters, this.#search),
      this.#bulk.node,
      h('div', { class: 'card column-card' }, head, this.#list, this.#more, this.#none),
    );
  }

  #match() {
    const sought = this.#search.value.trim().toLowerCase();
    this.#matching = this.#all.filter(({ column }) => {
      const words = `${column.id} ${column.heading} ${column.wording ?? ''}`.toLowerCase();
      return FILTERS[this.#filter].takes(column) && words.includes(sought);
    });
    // A correction must not reach columns that are out of sight.
    const matching = new Set(this.#matching);
    this.#tick(
      this.#all.filter((row) => !matching.has(row)),
      false,
    );
    this.#none.hidden = this.#matching.length > 0;
    fill(this.#list);
    this.#showMore();
  }

  #showMore() {
    const shown = this.#list.childElementCount;
    for (const row of this.#matching.slice(shown, shown + BATCH)) {
      if (!row.isDrawn) row.draw();
      this.#list.append(row.node);
    }
    this.#more.hidden = shown + BATCH >= this.#matching.length;
  }

  #ticked() {
    return this.#all.filter((row) => row.isTicked).map((row) => row.column);
  }

  /**
   * @param {ColumnRow[]} rows
   * @param {boolean} isTicked
   */
  #tick(rows, isTicked) {
    for (const row of rows) row.tick(isTicked);
    const count = this.#ticked().length;
    this.#tickAll.checked = count > 0 && count === this.#matching.length;
    this.#tickAll.indeterminate = count > 0 && count < this.#matching.length;
    this.#bulk.update();
  }

  /** @type {Owner['onTick']} */
  onTick(row, isRange) {
    const place = this.#matching.indexOf(row);
    const anchor = isRange && this.#lastTicked ? this.#matching.indexOf(this.#lastTicked) : -1;
    const other = anchor < 0 ? place : anchor;
    this.#tick(this.#matching.slice(Math.min(place, other), Math.max(place, other) + 1), row.isTicked);
    this.#lastTicked = row;
  }

  /** @type {Owner['alike']} */
  alike(column) {
    if (column.kind !== 'scale' && column.kind !== 'categories') return [];
    const signature = signatureOf(column);
    const others = this.#all.map((row) => row.column).filter(({ id }) => id !== column.id);
    return others.filter((other) => signatureOf(other) === signature).map(({ id }) => id);
  }

  /** @param {Correction} correction */
  #correctTicked(correction) {
    const ids = this.#ticked().map(({ id }) => id);
    return this.correct(ids, correction);
  }

  /** @type {Owner['correct']} */
  async correct(ids, correction) {
    try {
      if (!(await this.#mayLoseWording(ids, correction))) return;
      const outcome = await this.#study.change('correct', { columns: ids, ...correction });
      if (!outcome) return;
      this.update(outcome.reply.columns);
      const notes = outcome.notices.map(({ text }) => sentence(text));
      if (notes.length) toast(notes.join('\n'), { tone: 'info' });
      else if (ids.length > 1) toast(`Done, for ${counted(ids.length, 'column')}.`);
    } finally {
      // A control shows what was asked for, even if that was refused.
      const asked = new Set(ids);
      for (const row of this.#all) if (row.isDrawn && asked.has(row.column.id)) row.draw();
    }
  }

  /**
   * A column that is no longer asked loses its entry in the survey, and comes back as the pilot has it.
   * @param {string[]} ids
   * @param {Correction} correction
   */
  async #mayLoseWording(ids, { role }) {
    if (!role || !UNASKED_ROLES.includes(role)) return true;
    const columns = this.#all.map((row) => row.column).filter(({ id }) => ids.includes(id));
    const worded = columns.filter(({ is_edited }) => is_edited);
    if (!worded.length) return true;
    const which = worded.length > 1 ? counted(worded.length, 'question') : worded[0].id;
    const text = `The wording and labels that you gave ${which} go too. Undo brings them back, and a new role does not.`;
    return confirm({ title: 'Take this out of the survey?', text, accept: 'Take it out', danger: true });
  }

  /** @param {Columns} pilot */
  update(pilot) {
    const byId = new Map(pilot.columns.map((column) => [column.id, column]));
    for (const row of this.#all) {
      const column = byId.get(row.column.id) ?? row.column;
      const isChanged = row.isDrawn && JSON.stringify(column) !== JSON.stringify(row.column);
      row.column = column;
      if (isChanged) row.draw();
    }
    this.#onChange(pilot);
  }
}
