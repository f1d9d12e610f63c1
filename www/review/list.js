// A list of items with one of them current, worked by keys or by buttons.

/** @import { CrowdItem, Decision } from './api.js' */
import { fill, h } from '../page/dom.js';
import { action } from '../page/panel.js';
import { mergeForm, rewordForm } from './editors.js';

const MOST_ROWS = 100;

/** @type {{ [key: string]: number }} */
const MOVES = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };

export class ItemList {
  node = h('div', { class: 'stack' });
  #label;
  #decide;
  /** @type {CrowdItem[]} */
  #shown = [];
  /** @type {CrowdItem[]} */
  #bank = [];
  /** @type {HTMLElement[]} */
  #rows = [];
  #current = 0;
  #drawn = '';
  /** While a form is open, the list stands still. */
  #editing = false;

  /**
   * @param {string} label
   * @param {(decision: Decision) => void} decide
   */
  constructor(label, decide) {
    this.#label = label;
    this.#decide = (/** @type {Decision} */ decision) => {
      this.#closeForm();
      decide(decision);
    };
  }

  /**
   * @param {CrowdItem[]} items
   * @param {CrowdItem[]} bank
   * @param {string} ifEmpty
   */
  show(items, bank, ifEmpty) {
    const shown = items.slice(0, MOST_ROWS);
    const drawn = JSON.stringify([shown, items.length]);
    this.#bank = bank;
    if (this.#editing || drawn === this.#drawn) return;
    const [was, hadFocus] = [this.#shown[this.#current], this.node.contains(document.activeElement)];
    // The mark stays on its item, unless that has just been dealt with.
    const place = shown.findIndex(({ id, state }) => id === was?.id && state === was.state);
    [this.#shown, this.#drawn] = [shown.map((item) => ({ ...item })), drawn];
    this.#rows = shown.map((item, at) => this.#row(item, at));
    const rest =
      items.length > MOST_ROWS &&
      h('p', { class: 'muted' }, `And ${(items.length - MOST_ROWS).toLocaleString()} more.`);
    fill(
      this.node,
      shown.length
        ? h('ul', { class: 'items', 'aria-label': this.#label }, ...this.#rows)
        : h('p', { class: 'empty' }, ifEmpty),
      rest,
    );
    this.#mark(place < 0 ? this.#current : place, hadFocus);
  }

  /**
   * Says whether the key meant something.
   * @param {string} key
   * @param {boolean} held A key held down must not approve what nobody has read.
   */
  press(key, held) {
    const button = /^[aemr]$/.test(key) && this.#rows[this.#current]?.querySelector(`[aria-keyshortcuts=${key}]`);
    if (this.#editing || !(button || key in MOVES)) return false;
    this.#mark(this.#current + (MOVES[key] ?? 0), true);
    if (button instanceof HTMLElement && !held) button.click();
    return true;
  }

  /**
   * @param {number} place
   * @param {boolean} focus
   */
  #mark(place, focus) {
    this.#current = Math.max(0, Math.min(place, this.#rows.length - 1));
    this.#rows.forEach((row, at) => row.classList.toggle('current', at === this.#current));
    if (focus) this.#rows[this.#current]?.focus();
  }

  /**
   * @param {CrowdItem} item
   * @param {number} place
   */
  #row(item, place) {
    const { id, text, state, origin, reason, answer, suggested } = item;
    const successor = this.#bank.find((other) => other.id === item.successor);
    const facts = [
      origin === 'fixed' ? 'Rated by everyone' : origin !== 'respondent' && 'Seed',
      suggested > 0 && `Suggested ${suggested === 1 ? 'once' : `${suggested.toLocaleString()} times`}`,
      answer && answer !== text && `From “${answer}”`,
      successor && `Now “${successor.text}”`,
    ];
    const flag =
      state === 'pending' ? reason && `Held: ${reason}` : state !== 'active' && (successor ? 'Replaced' : 'Retired');
    const words = h(
      'div',
      { class: 'words' },
      h('strong', { dir: 'auto' }, text),
      h('span', { class: 'muted' }, facts.filter(Boolean).join(' · ')),
      flag && h('span', { class: `flag ${state}` }, flag),
    );

    /** @type {(label: string, key: string, onclick: () => void, kind?: 'primary' | 'danger') => HTMLElement} */
    const keyed = (label, key, onclick, kind) => {
      const button = action(label, onclick, kind);
      button.setAttribute('aria-keyshortcuts', key);
      return button;
    };
    const inUse = (state === 'pending' || state === 'active') && origin !== 'fixed';
    const buttons = h(
      'div',
      { class: 'row' },
      state !== 'active' &&
        keyed(
          state === 'pending' ? 'Approve' : 'Restore',
          'a',
          () => this.#decide({ action: 'approve', item: id }),
          state === 'pending' ? 'primary' : undefined,
        ),
      inUse && keyed('Edit', 'e', () => this.#edit(place, (close) => rewordForm(item, close))),
      inUse && keyed('Merge', 'm', () => this.#edit(place, (close) => mergeForm(item, this.#bank, close))),
      inUse && keyed('Retire', 'r', () => this.#decide({ action: 'retire', item: id }), 'danger'),
    );
    return h('li', { tabindex: -1, onfocusin: () => this.#mark(place, false) }, words, buttons);
  }

  #closeForm() {
    this.node.querySelector('form')?.remove();
    this.#editing = false;
  }

  /**
   * @param {number} place
   * @param {(close: (decision?: Decision) => void) => HTMLFormElement} makeForm
   */
  #edit(place, makeForm) {
    const form = makeForm((decision) => {
      this.#closeForm();
      this.#mark(place, true);
      if (decision) this.#decide(decision);
    });
    this.#closeForm();
    this.#editing = true;
    this.#rows[place].append(form);
    form.querySelector('input')?.select();
    form.querySelector('input')?.focus();
  }
}
