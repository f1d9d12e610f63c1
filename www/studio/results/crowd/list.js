// A list of items with one of them current, worked by keys or by buttons.

/** @import { CrowdItem, Decide } from './api.js' */
/** @import { Editing } from './editors.js' */
import { fill, h } from '../../ui/dom.js';
import { badge } from '../../ui/layout.js';
import { action } from './action.js';
import { moveForm, splitForm } from './answers.js';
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
  /** Shows what came meanwhile. */
  #redraw = () => {};

  /**
   * @param {string} label
   * @param {Decide} decide
   */
  constructor(label, decide) {
    this.#label = label;
    this.#decide = decide;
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
    this.#redraw = () => this.show(items, bank, ifEmpty);
    if (this.#editing || drawn === this.#drawn) return;
    const was = this.#shown[this.#current];
    const hadFocus = this.node.contains(document.activeElement);
    // The mark stays on its item, unless that has just been dealt with.
    const place = shown.findIndex(({ id, state }) => id === was?.id && state === was.state);
    this.#shown = shown.map((item) => ({ ...item }));
    this.#drawn = drawn;
    this.#rows = shown.map((item, at) => this.#row(item, at));
    const rest =
      items.length > MOST_ROWS &&
      h('p', { class: 'muted' }, `And ${(items.length - MOST_ROWS).toLocaleString()} more.`);
    fill(
      this.node,
      shown.length
        ? h('ul', { class: 'items', 'aria-label': this.#label }, ...this.#rows)
        : h('p', { class: 'crowd-empty' }, ifEmpty),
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
    const button = /^[aemrsv]$/.test(key) && this.#rows[this.#current]?.querySelector(`[aria-keyshortcuts=${key}]`);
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
    const { id, state, origin, suggested } = item;
    /** @type {(label: string, key: string, onclick: () => void, kind?: 'primary' | 'danger') => HTMLElement} */
    const keyed = (label, key, onclick, kind) => {
      const button = action(label, onclick, kind);
      button.setAttribute('aria-keyshortcuts', key);
      return button;
    };
    const decide = (/** @type {string} */ verb) => () => {
      this.#closeForm();
      this.#decide({ action: verb, item: id });
    };
    const open = (/** @type {(editing: Editing) => HTMLFormElement} */ form) => () => this.#edit(item, place, form);
    const inUse = (state === 'pending' || state === 'active') && origin !== 'fixed';
    const buttons = h(
      'div',
      { class: 'row' },
      state === 'pending' && keyed('Approve', 'a', decide('approve'), 'primary'),
      (state === 'retired' || state === 'replaced') && keyed('Restore', 'a', decide('approve')),
      inUse && keyed('Edit', 'e', open(rewordForm)),
      inUse && keyed('Merge', 'm', open(mergeForm)),
      suggested > 1 && keyed('Split', 's', open(splitForm)),
      suggested > 0 && keyed('View answers', 'v', open(moveForm)),
      inUse && keyed('Retire', 'r', decide('retire'), 'danger'),
    );
    const successor = this.#bank.find((other) => other.id === item.successor);
    return h('li', { tabindex: -1, onfocusin: () => this.#mark(place, false) }, description(item, successor), buttons);
  }

  #closeForm() {
    this.node.querySelector('form')?.remove();
    this.#editing = false;
  }

  /**
   * @param {CrowdItem} item
   * @param {number} place
   * @param {(editing: Editing) => HTMLFormElement} makeForm
   */
  #edit(item, place, makeForm) {
    const close = () => {
      // Another form may have been opened while this one was saving.
      if (!form.isConnected) return;
      this.#closeForm();
      this.#mark(place, true);
      this.#redraw();
    };
    const form = makeForm({ item, bank: this.#bank, decide: this.#decide, close });
    this.#closeForm();
    this.#editing = true;
    this.#rows[place].append(form);
    form.querySelector('input')?.select();
    form.querySelector('input')?.focus({ preventScroll: true });
    this.#rows[place].scrollIntoView({ block: 'nearest' });
  }
}

/**
 * @param {CrowdItem} item
 * @param {CrowdItem} [successor]
 */
function description({ text, state, origin, reason, suggested, typical }, successor) {
  const facts = [
    suggested > 0 && `Suggested by ${suggested.toLocaleString()}`,
    { fixed: 'Rated by everyone', seed: 'Seed', researcher: 'Your wording' }[origin],
    successor && `Now “${successor.text}”`,
  ];
  const flags = { pending: reason && `Held: ${reason}`, active: '', retired: 'Retired', replaced: 'Replaced' };
  const letters = (/** @type {string} */ words) => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const quotations = typical.filter((answer) => letters(answer) !== letters(text));
  return h(
    'div',
    { class: 'words' },
    h(
      'p',
      {},
      h('strong', { dir: 'auto' }, text),
      ' ',
      h('span', { class: 'muted' }, facts.filter(Boolean).join(' · ')),
    ),
    ...quotations.map((answer) => h('q', { dir: 'auto' }, answer)),
    flags[state] && badge(state === 'pending' ? 'warn' : 'neutral', flags[state]),
  );
}
