// One column of the pilot, in the list.

/** @import { Column, Correct } from '../protocol.js' */
import { button, iconButton, select } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { distribution } from './distribution.js';
import { focusable, valuesPanel } from './values.js';
import { FOUND_KINDS, KINDS, ROLE_OPTIONS } from './words.js';

/** @typedef {Omit<Correct, 'base' | 'columns'>} Correction */

/**
 * @typedef {object} Owner What a row asks of its list.
 * @property {number} rows The pilot's.
 * @property {(ids: string[], correction: Correction) => Promise<void>} correct
 * @property {(column: Column) => string[]} alike The ids of the other columns with the same answers.
 * @property {(row: ColumnRow, isRange: boolean) => void} onTick
 */

/** A doubt lists this many answers, so that most can be settled at a glance. */
const MAX_LISTED = 12;

export class ColumnRow {
  node = h('li', { class: 'column' });
  isTicked = false;
  #isOpen = false;
  #sharesChanges = false;
  #owner;
  #tick = h('input', { type: 'checkbox' });

  /**
   * @param {Column} column
   * @param {Owner} owner
   */
  constructor(column, owner) {
    this.column = column;
    this.#owner = owner;
    this.#tick.addEventListener('click', (event) => {
      this.isTicked = this.#tick.checked;
      owner.onTick(this, event.shiftKey);
    });
  }

  /** @param {boolean} isTicked */
  tick(isTicked) {
    this.isTicked = isTicked;
    this.#tick.checked = isTicked;
  }

  /** A row is drawn when it is first shown, since a pilot may have thousands. */
  get isDrawn() {
    return this.node.hasChildNodes();
  }

  draw() {
    const focused = this.node.contains(document.activeElement) ? document.activeElement : null;
    const focusName = focused instanceof HTMLElement ? focused.dataset.focus : undefined;
    this.node.classList.toggle('is-left-out', this.column.role === 'left_out');
    fill(this.node, this.#summary(), this.#doubt(), this.#isOpen && this.#values());
    if (!focused) return;
    const controls = [...this.node.querySelectorAll('[data-focus]')].filter((node) => node instanceof HTMLElement);
    (controls.find((control) => control.dataset.focus === focusName) ?? this.#tick).focus();
  }

  /** @param {Correction} correction */
  #correct(correction) {
    return this.#owner.correct([this.column.id], correction);
  }

  #summary() {
    const { id, heading, wording, why, kind, role } = this.column;
    const name = heading || id;
    this.#tick.ariaLabel = `Select ${name}`;
    const kinds = [...KINDS, ...FOUND_KINDS.filter(([found]) => found === kind)];
    const kindSelect = select(kinds, kind ?? undefined, (kind) => this.#correct({ kind }));
    if (!kind) kindSelect.prepend(h('option', { selected: true, disabled: true }, 'Not asked'));
    kindSelect.ariaLabel = `Kind of ${name}`;
    const roleSelect = select(ROLE_OPTIONS, role, (role) => this.#correct({ role }));
    roleSelect.ariaLabel = `Role of ${name}`;
    const toggle = iconButton(this.#isOpen ? 'up' : 'down', `Values of ${name}`, () => {
      this.#isOpen = !this.#isOpen;
      this.draw();
    });
    toggle.ariaExpanded = String(this.#isOpen);
    const hasWording = Boolean(wording) && wording !== name;
    const shortName = hasWording && (name.includes(wording ?? '') ? id : name);
    return h(
      'div',
      { class: 'column-line' },
      h('label', { class: 'column-tick' }, this.#tick),
      h(
        'div',
        { class: 'column-words' },
        h('p', { class: 'column-name', title: wording ?? name, dir: 'auto' }, hasWording ? wording : name),
        h('p', { class: 'hint' }, shortName && h('code', {}, shortName), shortName && ' ', why),
      ),
      distribution(this.column, this.#owner.rows),
      focusable('kind', kindSelect),
      focusable('role', roleSelect),
      focusable('values', toggle),
    );
  }

  #doubt() {
    const { doubt, heading, id, kind, values } = this.column;
    if (!doubt) return undefined;
    const accept = button('Looks right', () => this.#correct({}), { icon: 'check' });
    accept.ariaLabel = `Looks right: ${heading || id}`;
    const answers = values.filter(({ meaning }) => meaning === 'answer').map(({ label }) => label);
    const listed = answers.slice(0, MAX_LISTED).join(kind === 'scale' ? ' → ' : ' · ');
    const words = h(
      'p',
      { class: 'grow' },
      doubt,
      h('span', { class: 'hint' }, listed, answers.length > MAX_LISTED && ' …'),
    );
    return h('div', { class: 'column-doubt' }, icon('warning'), words, accept);
  }

  #values() {
    const alike = this.#owner.alike(this.column);
    return valuesPanel(this.column, {
      rows: this.#owner.rows,
      alike: alike.length,
      sharesChanges: this.#sharesChanges,
      onShare: (shares) => (this.#sharesChanges = shares),
      correct: (correction) => this.#owner.correct([this.column.id, ...(this.#sharesChanges ? alike : [])], correction),
    });
  }
}
