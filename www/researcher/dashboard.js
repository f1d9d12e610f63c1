/** @import { Progress } from './progress.js' */
import { fill, h, saveFile } from '../page/dom.js';
import { action, card, tiles } from '../page/panel.js';
import { callAdmin } from './admin.js';
import { dayChart, recentTable } from './progress.js';

const POLL_SECONDS = 4;
const UNKNOWN_SITE = 'https://YOUR-SITE/';
const DOWNLOADS = {
  'toplines.csv': 'Toplines',
  'shares.csv': 'Answer shares',
  'wide.csv': 'Interviews (CSV)',
  'wide.xlsx': 'Interviews (Excel)',
  'wide.sav': 'Interviews (SPSS)',
  'long.csv': 'One row an answer',
  'codebook.csv': 'Codebook',
};

/** Live progress, the results, and the two things that a researcher may change. */
export class Dashboard {
  #state = h('span', { class: 'badge' });
  #toggle = action('', (event) => this.#run(event, () => this.#setClosed(!this.#progress.closed)));
  #message = h('p', { class: 'toast', role: 'status' });
  #messageTimer = 0;
  #outage = h('p', { class: 'fault', role: 'alert' });
  #counts = h('div');
  #chart = h('div');
  #recent = h('div');
  #report = h('div');
  #progress;

  /** @param {Progress} progress */
  constructor(progress) {
    this.#progress = progress;
    /** @type {(label: string, href: string) => HTMLElement} */
    const link = (label, href) => h('a', { class: 'button', href, target: '_blank' }, label);
    const title = h(
      'div',
      {},
      h('h1', { dir: 'auto' }, progress.title),
      h('p', { class: 'muted' }, this.#state, ` Version ${progress.version}`),
    );
    const review = progress.crowd && h('a', { class: 'button', href: 'review' }, 'Review crowd items');
    const site = new URL('.', location.href).href;
    const snippet = async () =>
      saveFile('qualtrics.js', (await (await fetch('qualtrics.js')).text()).replace(UNKNOWN_SITE, site));
    this.node = h(
      'div',
      {},
      h('header', {}, title, h('div', { class: 'row' }, review, link('Preview', './?preview'), this.#toggle)),
      this.#outage,
      this.#counts,
      h(
        'div',
        { class: 'columns' },
        card('Interviews by day', this.#chart),
        card(
          'Share',
          h(
            'label',
            {},
            'The survey’s address',
            h('input', { readonly: true, value: site, onfocus: (event) => event.target.select() }),
          ),
          h(
            'div',
            { class: 'row' },
            link('Open as a kiosk', 'kiosk.html'),
            action('Qualtrics snippet', (event) => this.#run(event, snippet)),
          ),
          h('p', { class: 'muted' }, 'The kiosk’s PIN is in survey.toml, or else in the study’s kiosk-pin file.'),
        ),
      ),
      this.#resultsCard(),
      card('Latest interviews', this.#recent, this.#eraseForm()),
      this.#message,
    );
    this.#draw();
    this.#poll();
  }

  #resultsCard() {
    /** @type {(path: string, name: string) => (event: Event) => void} */
    const download = (path, name) => (event) =>
      this.#run(event, async () => saveFile(name, await (await callAdmin(path)).blob()));
    const view = async () => {
      const srcdoc = await (await callAdmin('report')).text();
      fill(this.#report, h('iframe', { title: 'The results report', sandbox: '', srcdoc })).scrollIntoView({
        block: 'nearest',
      });
    };
    return card(
      'Results',
      h(
        'p',
        { class: 'muted' },
        'Take means and shares from the report or the toplines. Averages of the interview columns are biased.',
      ),
      h(
        'div',
        { class: 'row' },
        action('Show the report', (event) => this.#run(event, view), 'primary'),
        action('Save the report', download('report', 'report.html')),
      ),
      h(
        'div',
        { class: 'row files' },
        ...Object.entries(DOWNLOADS).map(([name, label]) => action(label, download(`download/${name}`, name))),
      ),
      this.#report,
    );
  }

  #eraseForm() {
    const input = h('input', {
      required: true,
      pattern: '\\s*[0-9a-fA-F]{32}\\s*',
      title: '32 hexadecimal digits',
      autocomplete: 'off',
    });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#erase(input.value.trim().toLowerCase());
    };
    return h(
      'form',
      { class: 'row', onsubmit },
      h('label', {}, 'Erase any interview by its id', input),
      h('button', { class: 'danger' }, 'Erase'),
    );
  }

  #draw() {
    const { started, finished, screened_out, previews, flagged, closed, days, recent } = this.#progress;
    fill(this.#state, closed ? 'Closed' : 'Open').classList.toggle('good', !closed);
    fill(this.#toggle, closed ? 'Reopen the study' : 'Close the study');
    const unfinished = started - finished - screened_out;
    fill(
      this.#counts,
      tiles({
        Finished: finished,
        Unfinished: unfinished,
        'Screened out': screened_out,
        Previews: previews,
        Flagged: flagged,
      }),
    );
    fill(this.#chart, dayChart(days));
    // Rows must not move from under someone who is about to press Erase.
    if (!this.#recent.querySelector('button:hover, button:focus'))
      fill(
        this.#recent,
        recentTable(recent, (id) => this.#erase(id)),
      );
  }

  async #refresh() {
    this.#progress = await (await callAdmin('progress')).json();
    this.#draw();
  }

  async #poll() {
    await new Promise((resolve) => setTimeout(resolve, POLL_SECONDS * 1000));
    try {
      if (!document.hidden) await this.#refresh();
      fill(this.#outage);
    } catch (error) {
      fill(this.#outage, `These figures are not live. ${/** @type {Error} */ (error).message}`);
    }
    this.#poll();
  }

  /** @param {boolean} closed */
  async #setClosed(closed) {
    await callAdmin('closed', { method: 'PUT', body: JSON.stringify(closed) });
    await this.#refresh();
    return closed ? 'Closed. Interviews under way can finish, and are flagged as late.' : 'The study is open.';
  }

  /** @param {string} id */
  #erase(id) {
    if (!confirm(`Erase interview ${id} and its text? This cannot be undone.`)) return;
    this.#run(undefined, async () => {
      const { found } = await (await callAdmin(`interviews/${id}`, { method: 'DELETE' })).json();
      fill(this.#recent);
      fill(this.#report);
      await this.#refresh();
      return found ? 'The interview was erased.' : 'That interview is not here, and will not be stored if it arrives.';
    });
  }

  /**
   * Does a job while its button shows as busy, and tells how it went.
   * @param {Event | undefined} event
   * @param {() => Promise<string | void>} job
   */
  async #run(event, job) {
    const button = /** @type {HTMLElement | undefined} */ (event?.currentTarget);
    if (button?.hasAttribute('aria-disabled')) return;
    button?.setAttribute('aria-disabled', 'true');
    fill(this.#message, await job().catch((error) => error.message));
    button?.removeAttribute('aria-disabled');
    clearTimeout(this.#messageTimer);
    this.#messageTimer = setTimeout(() => fill(this.#message), 10_000);
  }
}
