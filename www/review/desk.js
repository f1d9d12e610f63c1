// The page's tabs, and the one copy of the bank that they show.

/** @import { CrowdItem, Decision, Overview } from './api.js' */
import { fill, h } from '../page/dom.js';
import { action, card, dataTable } from '../page/panel.js';
import { VERDICTS, askCrowd } from './api.js';
import { ItemList } from './list.js';
import { rankingTable } from './ranking.js';
import { trialForm } from './trial.js';

const REFRESH_MS = 3000;
const TABS = ['Queue', 'Bank', 'Ranking', 'Answers', 'Try'];

/** @type {{ [action: string]: [state: CrowdItem['state'], said: string] }} */
const OUTCOMES = {
  approve: ['active', 'Approved'],
  retire: ['retired', 'Retired'],
  reopen: ['pending', 'Back in the queue:'],
  merge: ['replaced', 'Merged'],
  reword: ['replaced', 'Reworded'],
};

/** @type {{ [state: string]: string }} */
const ACTION_TO_REACH = { pending: 'reopen', active: 'approve', retired: 'retire' };

export class ReviewDesk {
  #overview;
  #tab = 'Queue';
  /** Decisions show at once and are sent in order. While any is on its way, an older bank must not be shown. */
  #sending = Promise.resolve();
  #decided = 0;
  /** @type {Decision[][]} */
  #undo = [];
  #toastTimer = 0;
  #notices = h('div', { class: 'notices', role: 'status' });
  #toast = h('p', { class: 'toast', role: 'status' });
  #view = h('div');
  #ranking = h('div', { class: 'stack' });
  #answers = h('div');
  #tabs = TABS.map((tab) => action(tab, () => this.#show(tab)));
  #queue = new ItemList('Items to review', (decision) => this.#decide(decision));
  #bank = new ItemList('Items in the bank', (decision) => this.#decide(decision));
  #search = h('input', { type: 'search', oninput: () => this.#draw() });
  /** @type {{ [tab: string]: HTMLElement }} */
  #cards;

  /** @param {Overview} overview */
  constructor(overview) {
    this.#overview = overview;
    const keys = [
      'J',
      ' and ',
      'K',
      ' move, ',
      'A',
      ' approves, ',
      'E',
      ' edits, ',
      'M',
      ' merges, ',
      'R',
      ' retires, ',
      'U',
      ' undoes.',
    ];
    const hint = () => h('p', { class: 'muted keys' }, ...keys.map((part, at) => (at % 2 ? part : h('kbd', {}, part))));
    const promise =
      overview.admit === 'review'
        ? 'No other respondent sees these until you approve them.'
        : 'These were held back. Others went straight to the bank.';
    const finders = h('div', { class: 'finders' }, h('label', {}, 'Search', this.#search), this.#seedForm());
    this.#cards = {
      Queue: card('Waiting for review', h('p', { class: 'muted' }, promise), hint(), this.#queue.node),
      Bank: card('The bank', finders, hint(), this.#bank.node),
      Ranking: card(overview.text, this.#ranking),
      Answers: card('The latest answers', this.#answers),
      Try: card('Try an answer', trialForm(overview)),
    };
    const header = h(
      'header',
      {},
      h('h1', {}, 'Crowd items'),
      h(
        'div',
        { class: 'row' },
        action('Undo', () => this.#undoLast()),
        h('a', { class: 'button', href: 'researcher' }, 'Progress and data'),
      ),
    );
    this.node = h(
      'div',
      {},
      header,
      h('nav', { class: 'tabs', 'aria-label': 'Sections' }, ...this.#tabs),
      this.#notices,
      this.#view,
      this.#toast,
    );
    addEventListener('keydown', (event) => this.#press(event));
    this.#show('Queue');
    this.#poll();
  }

  #seedForm() {
    const input = h('input', { required: true, dir: 'auto' });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.#decide({ action: 'add', text: input.value });
      input.value = '';
    };
    return h('form', { onsubmit }, h('label', {}, 'Add a seed', input), h('button', {}, 'Add'));
  }

  /** @param {string} tab */
  #show(tab) {
    this.#tab = tab;
    this.#tabs.forEach((button, at) => button.setAttribute('aria-current', String(TABS[at] === tab)));
    fill(this.#view, this.#cards[tab]);
    this.#draw();
    if (tab === 'Ranking') this.#refresh();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const typing = /** @type {Element} */ (event.target).closest('form, input');
    const list = { Queue: this.#queue, Bank: this.#bank }[this.#tab];
    if (typing || !list || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === 'u') this.#undoLast();
    else if (list.press(key, event.repeat)) event.preventDefault();
  }

  /** @param {Decision} decision */
  #decide(decision) {
    const { items } = this.#overview;
    const item = items.find(({ id }) => id === decision.item);
    /** @param {CrowdItem} item */
    const back = ({ id, state, successor }) =>
      successor ? { action: 'merge', item: id, into: successor } : { action: ACTION_TO_REACH[state], item: id };
    const before = new Map(items.map((one) => [one.id, back(one)]));
    this.#send(
      [decision],
      item ? `${OUTCOMES[decision.action][1]} “${item.text}”` : `Added “${decision.text}”`,
      (changed) => {
        this.#undo.push(changed.map(({ id }) => before.get(id) ?? { action: 'retire', item: id }).reverse());
      },
    );
    if (item) item.state = OUTCOMES[decision.action][0];
    this.#draw();
  }

  async #undoLast() {
    await this.#sending;
    const decisions = this.#undo.pop();
    if (decisions) this.#send(decisions, 'Undone');
    else this.#say('There is nothing to undo');
  }

  /**
   * @param {Decision[]} decisions
   * @param {string} success
   * @param {(changed: CrowdItem[]) => void} [then]
   */
  #send(decisions, success, then) {
    const turn = ++this.#decided;
    this.#sending = this.#sending.then(async () => {
      try {
        const changed = await askCrowd('/decisions', decisions);
        then?.(changed);
        this.#say(success);
      } catch (error) {
        this.#say(`Not saved. ${/** @type {Error} */ (error).message}`);
      }
      if (turn === this.#decided) await this.#load();
    });
  }

  /** @param {string} message */
  #say(message) {
    fill(this.#toast, message);
    clearTimeout(this.#toastTimer);
    this.#toastTimer = window.setTimeout(() => fill(this.#toast), 2000 + 40 * message.length);
  }

  async #poll() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      if (!document.hidden) await this.#refresh();
    }
  }

  #refresh() {
    return (this.#sending = this.#sending.then(() => this.#load()));
  }

  async #load() {
    const turn = this.#decided;
    try {
      const [overview, ranking] = await Promise.all([askCrowd(''), this.#tab === 'Ranking' && askCrowd('/ranking')]);
      if (turn !== this.#decided) return;
      this.#overview = overview;
      if (ranking) replaceIfChanged(this.#ranking, ...rankingTable(ranking, overview));
      this.#draw();
    } catch (error) {
      replaceIfChanged(this.#notices, h('p', { class: 'fault' }, /** @type {Error} */ (error).message));
    }
  }

  #draw() {
    const { items, answers, outages, loading, queued } = this.#overview;
    const [pending, active] = ['pending', 'active'].map((state) => items.filter((item) => item.state === state));
    [pending, active].forEach(({ length }, at) =>
      fill(this.#tabs[at], TABS[at], ' ', h('span', { class: 'count' }, length.toLocaleString())),
    );
    const notices = [
      loading && 'The language models are loading. Answers wait for them.',
      ...outages.map((outage) => `Every new item is held, because ${outage}.`),
      queued > 1 && `${queued.toLocaleString()} answers are still to be read.`,
    ];
    replaceIfChanged(this.#notices, ...notices.flatMap((notice) => (notice ? [h('p', {}, notice)] : [])));

    if (this.#tab === 'Queue')
      this.#queue.show(pending, items, 'Nothing is waiting. New suggestions will appear here.');
    if (this.#tab === 'Bank') {
      const sought = this.#search.value.trim().toLowerCase();
      const gone = items.filter(({ state }) => state === 'retired' || state === 'replaced');
      this.#bank.show(
        [...active, ...gone].filter(({ text }) => text.toLowerCase().includes(sought)),
        items,
        'There are no such items.',
      );
    }
    if (this.#tab === 'Answers') {
      const texts = new Map(items.map(({ id, text }) => [id, text]));
      const rows = answers.map(({ text, verdict, item, reason }) => [
        text,
        VERDICTS[verdict],
        texts.get(item ?? ''),
        reason,
      ]);
      replaceIfChanged(
        this.#answers,
        rows.length
          ? dataTable('Answers', ['Answer', 'Verdict', 'Item', 'Why'], rows)
          : h('p', { class: 'empty' }, 'Nobody has answered yet.'),
      );
    }
  }
}

/**
 * Leaves the focus, a selection and a screen reader in peace when nothing is new.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function replaceIfChanged(parent, ...children) {
  const same =
    parent.children.length === children.length && children.every((child, at) => child.isEqualNode(parent.children[at]));
  if (!same) fill(parent, ...children);
}
