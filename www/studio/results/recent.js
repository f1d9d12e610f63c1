import { button, field } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { dataTable } from '../ui/figures.js';
import { dateAndTime } from '../ui/format.js';
import { badge, card } from '../ui/layout.js';

/** @typedef {{ id: string, received: string, finished: boolean, screened_out: boolean, answers: number, flag: string }} Recent */

/** Rows must not move from under a pointer that is on its way to Erase. */
const POINTER_REST_MS = 2000;

/** The latest interviews, and the ways to erase one. */
export class RecentCard {
  #list = h('div', { class: 'recent', onpointermove: () => (this.#pointerMoved = performance.now()) });
  #pointerMoved = -Infinity;
  /** What the list shows. */
  #drawn = '';
  #onErase;

  /** @param {(id: string) => unknown} onErase */
  constructor(onErase) {
    this.#onErase = onErase;
    this.node = card('Latest interviews', this.#list, this.#eraseForm());
  }

  /**
   * @param {Recent[]} recent
   * @param {boolean} [evenIfPointedAt]
   */
  draw(recent, evenIfPointedAt) {
    const isPointedAt = performance.now() - this.#pointerMoved < POINTER_REST_MS;
    if (JSON.stringify(recent) === this.#drawn || (isPointedAt && !evenIfPointedAt)) return;
    this.#drawn = JSON.stringify(recent);
    const focused = this.#list.contains(document.activeElement) && document.activeElement?.id;
    const rows = recent.map((interview) => this.#row(interview));
    const table = dataTable(
      'The latest interviews',
      ['Received', 'Status', { number: 'Answers' }, 'Id', { number: 'Action' }],
      rows,
    );
    fill(this.#list, rows.length ? table : h('p', { class: 'muted' }, 'None has arrived.'));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** @param {Recent} interview */
  #row({ id, received, finished, screened_out, answers, flag }) {
    const erase = button('Erase', () => this.#onErase(id), { kind: 'quiet' });
    erase.id = `erase-${id}`;
    erase.setAttribute('aria-label', `Erase ${id}`);
    const state = screened_out ? 'Screened out' : finished ? 'Finished' : 'Unfinished';
    const status = h('span', {}, state, flag && ' ', flag && badge('warn', flag));
    return [dateAndTime(Date.parse(received)), status, String(answers), h('code', { title: id }, id), erase];
  }

  #eraseForm() {
    const pattern = '\\s*[0-9a-fA-F]{32}\\s*';
    const input = h('input', { required: true, pattern, title: '32 hexadecimal digits', autocomplete: 'off' });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#onErase(input.value.trim().toLowerCase());
    };
    const label = field('Erase any interview by its id', input);
    return h('form', { class: 'row erase-form', onsubmit }, label, h('button', { class: 'button danger' }, 'Erase'));
  }
}
