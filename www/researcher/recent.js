/** @import { Recent } from './progress.js' */
import { fill, h } from '../page/dom.js';
import { action, card, dataTable, dateAndTime } from '../page/panel.js';

/** Rows must not move from under a pointer that is on its way to Erase. */
const POINTER_REST_MS = 2000;

/** The latest interviews, and the ways to erase one. */
export class RecentCard {
  #list = h('div', { class: 'recent', onpointermove: () => (this.#pointerMoved = performance.now()) });
  #pointerMoved = -Infinity;
  /** What the list shows. */
  #drawn = '';
  #onErase;

  /** @param {(id: string) => void} onErase */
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
    const table = dataTable('The latest interviews', ['Received', 'Status', 'Answers', 'Id', 'Action'], rows);
    fill(this.#list, rows.length ? table : h('p', { class: 'muted' }, 'Nobody has answered yet.'));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** @param {Recent} interview */
  #row({ id, received, finished, screened_out, answers, flag }) {
    const erase = action('Erase', () => this.#onErase(id), 'danger');
    erase.id = `erase-${id}`;
    erase.setAttribute('aria-label', `Erase ${id}`);
    const state = screened_out ? 'Screened out' : finished ? 'Finished' : 'Unfinished';
    const status = h('span', {}, state, flag && ' ', flag && h('span', { class: 'badge' }, flag));
    return [dateAndTime(received), status, String(answers), h('code', { title: id }, id), erase];
  }

  #eraseForm() {
    const pattern = '\\s*[0-9a-fA-F]{32}\\s*';
    const input = h('input', { required: true, pattern, title: '32 hexadecimal digits', autocomplete: 'off' });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#onErase(input.value.trim().toLowerCase());
    };
    const label = h('label', {}, 'Erase any interview by its id', input);
    return h('form', { class: 'row', onsubmit }, label, h('button', { class: 'danger' }, 'Erase'));
  }
}
