/** @import { Progress } from './progress.js' */
import { fill, h, saveFile } from '../page/dom.js';
import { action, card, setText } from '../page/panel.js';
import { callAdmin } from './admin.js';
import { Messages } from './messages.js';
import { dayChart, quotaCard, totals } from './progress.js';
import { RecentCard } from './recent.js';
import { ResultsCard } from './results.js';

const POLL_MS = 4000;
/** What the collector's Qualtrics snippet holds, since a collector does not know its own address. */
const UNKNOWN_SITE = 'https://YOUR-SITE/';

/** @type {(label: string, href: string) => HTMLElement} */
const newTabLink = (label, href) => h('a', { class: 'button', href, target: '_blank' }, label);

/** Live progress, the results, and the two things that a researcher may do: close the study, and erase. */
export class Dashboard {
  #messages = new Messages();
  #state = h('span', { class: 'badge' });
  #toggle = action('', (event) => this.#messages.run(event, () => this.#setClosed(!this.#progress.closed)));
  #outage = h('p', { class: 'fault', role: 'alert' });
  #totals = h('div');
  #chart = h('div');
  #quotas = h('div');
  #recent = new RecentCard((id) => this.#erase(id));
  #results;
  #progress;

  /** @param {Progress} progress */
  constructor(progress) {
    this.#progress = progress;
    this.#results = new ResultsCard(progress, this.#messages);
    this.node = h(
      'div',
      {},
      this.#header(),
      this.#outage,
      this.#totals,
      h('div', { class: 'columns' }, card('Interviews by day', this.#chart), this.#shareCard()),
      this.#quotas,
      this.#results.node,
      this.#recent.node,
      this.#messages.node,
    );
    this.#draw();
    this.#poll();
  }

  #header() {
    const { title, version, crowd } = this.#progress;
    const subtitle = h('p', { class: 'muted' }, this.#state, ` Version ${version}`);
    const review = crowd && h('a', { class: 'button', href: 'review' }, 'Review crowd items');
    const buttons = h('div', { class: 'row' }, review, newTabLink('Preview', './?preview'), this.#toggle);
    return h('header', {}, h('div', {}, h('h1', { dir: 'auto' }, title), subtitle), buttons);
  }

  #shareCard() {
    const site = new URL('.', location.href).href;
    const address = h('input', { readonly: true, value: site, onfocus: (event) => event.target.select() });
    const saveSnippet = async () => {
      const snippet = await (await fetch('qualtrics.js')).text();
      saveFile('qualtrics.js', snippet.replace(UNKNOWN_SITE, site));
    };
    const snippetButton = action('Qualtrics snippet', (event) => this.#messages.run(event, saveSnippet));
    return card(
      'Share',
      h('label', {}, 'The survey’s address', address),
      h('div', { class: 'row' }, newTabLink('Open as a kiosk', 'kiosk.html'), snippetButton),
      h('p', { class: 'muted' }, 'askfew serve prints the kiosk’s staff PIN as it starts.'),
    );
  }

  #draw() {
    const { closed, days, quotas = [], variables, recent } = this.#progress;
    setText(this.#state, closed ? 'Closed' : 'Open');
    this.#state.classList.toggle('good', !closed);
    setText(this.#toggle, closed ? 'Reopen the study' : 'Close the study');
    fill(this.#totals, totals(this.#progress));
    fill(this.#chart, dayChart(days));
    fill(this.#quotas, quotas.length > 0 && quotaCard(quotas));
    this.#results.offer(variables);
    this.#recent.draw(recent);
  }

  async #refresh() {
    this.#progress = await (await callAdmin('progress')).json();
    this.#draw();
  }

  async #poll() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      try {
        if (!document.hidden) await this.#refresh();
        setText(this.#outage, '');
      } catch (error) {
        setText(this.#outage, `These figures are not live. ${/** @type {Error} */ (error).message}`);
      }
    }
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
    this.#messages.run(undefined, async () => {
      const { found, warning } = await (await callAdmin(`interviews/${id}`, { method: 'DELETE' })).json();
      this.#results.hideReport();
      await this.#refresh();
      this.#recent.draw(this.#progress.recent, true);
      // A copy that is left behind must not go unseen, as a message that fades could.
      if (warning) alert(`Take note: ${warning}.`);
      return found ? 'The interview was erased.' : 'That interview is not here, and will not be stored if it arrives.';
    });
  }
}
