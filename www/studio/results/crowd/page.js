// The review of crowd items: its tabs, and the one copy of the bank that they show.

/** @import { CrowdItem, Decision, Overview } from './api.js' */
import { isKind } from '../../backend/backend.js';
import { fill, h } from '../../ui/dom.js';
import { dataTable, replaceIfChanged } from '../../ui/figures.js';
import { counted } from '../../ui/format.js';
import { badge, card, notice } from '../../ui/layout.js';
import { toast } from '../../ui/toast.js';
import { poll } from '../live.js';
import { action } from './action.js';
import { VERDICTS, askCrowd, reasonFor } from './api.js';
import { ItemList } from './list.js';
import { rankingTable } from './ranking.js';
import { trialForm } from './trial.js';

const REFRESH_MS = 3000;
const TABS = ['Queue', 'Bank', 'Ranking', 'Answers', 'Try'];

const KEYS = {
  J: 'next',
  K: 'previous',
  A: 'approve',
  E: 'edit',
  M: 'merge',
  S: 'split',
  V: 'view answers',
  R: 'retire',
  U: 'undo',
};

/** @type {{ [action: string]: CrowdItem['state'] }} */
const STATE_AFTER = { approve: 'active', retire: 'retired' };

/**
 * @param {Decision} decision
 * @param {string} [name] The wording of its item.
 */
function inWords({ action, text, answers = [] }, name) {
  const moved = counted(answers.length, 'answer');
  return {
    approve: `Approved “${name}”`,
    retire: `Retired “${name}”`,
    merge: `Merged “${name}”`,
    reword: `Reworded “${name}”`,
    add: `Added “${text}”`,
    split: `Split ${moved} off as “${text}”`,
    move: `Moved ${moved} from “${name}”`,
  }[action];
}

export class ReviewPage {
  #overview;
  #tab = 'Queue';
  /** Decisions show at once and are sent in order. While any is on its way, an older bank must not be shown. */
  #sending = /** @type {Promise<unknown>} */ (Promise.resolve());
  #decided = 0;
  /** @type {{ receipt: unknown, said?: string }[]} */
  #undo = [];
  #notices = h('div', { class: 'stack', role: 'status' });
  #view = h('div');
  #ranking = h('div', { class: 'stack' });
  #answers = h('div');
  #tabs = TABS.map((tab) => action(tab, () => this.#show(tab)));
  #queue = new ItemList('Items to review', (decision) => this.#decide(decision));
  #bank = new ItemList('Items in the bank', (decision) => this.#decide(decision));
  #search = h('input', { type: 'search', oninput: () => this.#draw() });
  /** @type {{ [tab: string]: HTMLElement }} */
  #cards;

  /**
   * @param {Overview} overview
   * @param {AbortSignal} signal
   */
  constructor(overview, signal) {
    this.#overview = overview;
    const key = (/** @type {string[]} */ [name, effect]) => h('span', {}, h('kbd', {}, name), ` ${effect}`);
    const hint = () => h('p', { class: 'muted keys' }, ...Object.entries(KEYS).map(key));
    const promise =
      overview.admit === 'review'
        ? 'No other respondent sees these until you approve them.'
        : 'These were held back, or are sentences that wait to be gathered into themes. Others went straight to the bank.';
    const finders = h('div', { class: 'finders' }, h('label', {}, 'Search', this.#search), this.#seedForm());
    this.#cards = {
      Queue: card('Waiting for review', h('p', { class: 'muted' }, promise), hint(), this.#queue.node),
      Bank: card('The bank', finders, hint(), this.#bank.node),
      Ranking: card(overview.text, this.#ranking),
      Answers: card('The latest answers', this.#answers),
      Try: card('Try an answer', trialForm(overview)),
    };
    const sections = h('nav', { class: 'crowd-tabs', 'aria-label': 'Crowd review' }, ...this.#tabs);
    const head = h(
      'div',
      { class: 'row spread' },
      sections,
      action('Undo the last decision', () => this.#undoLast()),
    );
    this.node = h('div', { class: 'stack crowd' }, head, this.#notices, this.#view);
    addEventListener('keydown', (event) => this.#press(event), { signal });
    this.#show('Queue');
    poll(() => this.#refresh(), signal, REFRESH_MS);
  }

  #seedForm() {
    const input = h('input', { required: true, dir: 'auto' });
    /** @param {Event} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      const text = input.value;
      if (!(await this.#decide({ action: 'add', text })) && input.value === text) input.value = '';
    };
    return h('form', { onsubmit }, h('label', {}, 'Add a seed', input), h('button', { class: 'button' }, 'Add'));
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
    const typing = /** @type {Element} */ (event.target).closest('form, input, dialog');
    const list = { Queue: this.#queue, Bank: this.#bank }[this.#tab];
    if (typing || !list || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === 'u') this.#undoLast();
    else if (list.press(key, event.repeat)) event.preventDefault();
  }

  /**
   * Resolves to why the decision was not saved, or to ''.
   * @param {Decision} decision
   */
  #decide(decision) {
    const item = this.#overview.items.find(({ id }) => id === decision.item);
    const said = inWords(decision, item?.text);
    if (item && decision.action in STATE_AFTER) item.state = STATE_AFTER[decision.action];
    this.#draw();
    return this.#send('Not saved.', async () => {
      const { undo } = await askCrowd('/decisions', [decision]);
      this.#undo.push({ receipt: undo, said });
      return said;
    });
  }

  #undoLast() {
    return this.#send('Not undone.', async () => {
      const last = this.#undo[this.#undo.length - 1];
      if (!last) return 'There is nothing to undo';
      await askCrowd('/undo', last.receipt).catch((error) => {
        // One that has been overtaken must not stand in the way of earlier ones.
        if (isKind(error, 'Refused')) this.#undo.pop();
        throw error;
      });
      this.#undo.pop();
      return `Undone: ${last.said}`;
    });
  }

  /**
   * @param {string} failure What to say before the reason, if it fails.
   * @param {() => Promise<string | undefined>} request Resolves to what to say.
   */
  #send(failure, request) {
    const turn = ++this.#decided;
    const sent = this.#sending.then(async () => {
      let refusal = '';
      try {
        toast((await request()) ?? 'Saved');
      } catch (error) {
        refusal = `${failure} ${reasonFor(error)}`;
        toast(refusal, { tone: 'warn' });
      }
      if (turn === this.#decided) await this.#load();
      return refusal;
    });
    this.#sending = sent;
    return sent;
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
      replaceIfChanged(this.#notices, notice('bad', reasonFor(error)));
    }
  }

  #draw() {
    const { items, answers, outages, loading, queued } = this.#overview;
    const pending = items.filter(({ state }) => state === 'pending');
    const active = items.filter(({ state }) => state === 'active');
    [pending, active].forEach(({ length }, at) =>
      fill(this.#tabs[at], TABS[at], ' ', badge('neutral', length.toLocaleString())),
    );
    const notices = [
      loading && 'The language models are loading. Answers wait for them.',
      ...outages.map((outage) => `Every new item is held, because ${outage}.`),
      queued > 1 && `${queued.toLocaleString()} answers are still to be read.`,
    ];
    replaceIfChanged(this.#notices, ...notices.map((text) => (text ? notice('warn', text) : false)));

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
      const rows = answers.map(({ text, verdict, items: ids, reason }) => [
        text,
        VERDICTS[verdict],
        ids.map((id) => texts.get(id)).join(' · '),
        reason,
      ]);
      replaceIfChanged(
        this.#answers,
        rows.length
          ? dataTable('Answers', ['Answer', 'On arrival', 'Counts towards', 'Why'], rows)
          : h('p', { class: 'crowd-empty' }, 'Nobody has answered yet.'),
      );
    }
  }
}
