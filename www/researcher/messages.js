import { fill, h } from '../page/dom.js';

const SHOWN_MS = 10_000;

/** Tells how the researcher's last action went. */
export class Messages {
  node = h('p', { class: 'toast', role: 'status' });
  #timer = 0;

  /**
   * Does a job while its button shows as busy, and shows what the job says or throws.
   * @param {Event | undefined} event The button's click.
   * @param {() => Promise<string | void>} job
   */
  async run(event, job) {
    const button = /** @type {HTMLElement | undefined} */ (event?.currentTarget);
    if (button?.hasAttribute('aria-disabled')) return;
    button?.setAttribute('aria-disabled', 'true');
    fill(this.node, await job().catch((error) => error.message));
    button?.removeAttribute('aria-disabled');
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => fill(this.node), SHOWN_MS);
  }
}
