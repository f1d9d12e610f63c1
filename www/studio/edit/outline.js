// The survey from its first screen to its last, as a list to choose from and to reorder.

/** @import { ScreenName } from '../../page/preview.js' */
/** @import { Path } from '../protocol.js' */
/** @import { IconName } from '../ui/icons.js' */
/** @import { Block, Table } from './document.js' */
import { iconButton } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { whole } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { firstText, listOf, startsWith, tableOf } from './document.js';
import { SCREENS } from './screen-forms.js';
import { BLOCK_NAMES, TYPES, typeOf } from './types.js';

/**
 * @typedef {{ path: Path, icon: IconName, text: string, note: string }} Item
 * @typedef {{ title: string, block?: Block, items: Item[] }} Group
 * @typedef {object} OutlineActions
 * @property {(path: Path, isOpened: boolean) => void} select A click opens it, and an arrow key only passes over it.
 * @property {(block: Block) => unknown} add
 * @property {(from: Path, to: Path) => void} move
 */

/** @type {Record<Block, string>} */
const IF_EMPTY = {
  before: 'Asked of everyone first, such as age.',
  question: 'Each respondent gets a few of these.',
  after: 'Asked of everyone last.',
};

/**
 * @param {Table} survey
 * @returns {Group[]}
 */
function groupsOf(survey) {
  /** @type {(name: ScreenName) => Item} */
  const screen = (name) => {
    const { label, start } = SCREENS[name];
    return { path: [name], icon: 'file', text: label, note: start && !survey[name] ? 'Off' : '' };
  };
  /** @type {(block: Block) => Group} */
  const questions = (block) => {
    const items = listOf(survey[block])
      .map(tableOf)
      .map((entry, index) => ({
        path: [block, index],
        icon: TYPES[typeOf(survey, entry)].icon,
        text: firstText(entry.text) || 'Untitled',
        note: [entry.id, entry.always && 'everyone', entry.show_if && 'conditional'].filter(Boolean).join(' · '),
      }));
    return { title: BLOCK_NAMES[block], block, items };
  };
  return [
    { title: 'Start', items: [screen('welcome'), screen('consent')] },
    questions('before'),
    questions('question'),
    {
      title: 'Crowd',
      items: [{ path: ['crowd'], icon: 'people', text: 'Crowd block', note: survey.crowd ? '' : 'Off' }],
    },
    questions('after'),
    { title: 'Endings', items: [screen('closing'), screen('screened_out'), screen('over_quota'), screen('declined')] },
  ];
}

export class Outline {
  #search = h('input', { type: 'search', placeholder: 'Find a question', 'aria-label': 'Find a question' });
  #list = h('div', { class: 'outline-list', onkeydown: (event) => this.#press(event) });
  node = h('nav', { class: 'outline', 'aria-label': 'Questionnaire' }, this.#search, this.#list);
  #actions;
  /** @type {{ item: Item, node: HTMLElement, drawn: string }[]} */
  #rows = [];
  /** The paths of the rows. While they stay the same, so do the nodes, and a click under way is not lost. */
  #shape = '';
  /** @type {{ survey: Table, selected: Path, faulty: Path } | undefined} */
  #state;
  /** @type {Path | undefined} */
  #dragged;

  /** @param {OutlineActions} actions */
  constructor(actions) {
    this.#actions = actions;
    this.#search.oninput = () => this.#state && this.draw(this.#state);
  }

  /** @param {{ survey: Table, selected: Path, faulty: Path }} state */
  draw(state) {
    this.#state = state;
    const sought = this.#search.value.trim().toLowerCase();
    const matches = (/** @type {Item} */ { text, note }) => `${text}\n${note}`.toLowerCase().includes(sought);
    const groups = groupsOf(state.survey)
      .map((group) => ({ ...group, items: sought ? group.items.filter(matches) : group.items }))
      .filter((group) => !sought || group.items.length);
    const items = groups.flatMap((group) => group.items);
    const shape = `${Boolean(sought)} ${items.map(({ path }) => path).join(' ')}`;
    if (shape !== this.#shape) this.#rebuild(groups);
    this.#shape = shape;

    const selected = items.findIndex(({ path }) => startsWith(state.selected, path));
    items.forEach((item, place) => {
      const row = this.#rows[place];
      const isFaulty = startsWith(state.faulty, item.path);
      const isTabStop = place === Math.max(selected, 0);
      const drawn = [item.icon, item.text, item.note, isFaulty, place === selected, isTabStop].join('\n');
      if (drawn === row.drawn) return;
      row.drawn = drawn;
      const words = h(
        'span',
        { class: 'outline-words' },
        h('span', { dir: 'auto' }, item.text),
        h('small', {}, isFaulty ? 'Has an error' : item.note),
      );
      fill(row.node, icon(isFaulty ? 'error' : item.icon), words);
      row.node.title = item.text;
      row.node.classList.toggle('is-faulty', isFaulty);
      row.node.ariaCurrent = place === selected ? 'true' : null;
      row.node.tabIndex = isTabStop ? 0 : -1;
    });
  }

  /** @param {boolean} [withFocus] */
  reveal(withFocus) {
    const current = /** @type {HTMLElement | null} */ (this.#list.querySelector('[aria-current]'));
    current?.scrollIntoView({ block: 'nearest' });
    if (withFocus) current?.focus();
  }

  /** The screen that follows the selected one, leaving out those that the survey lacks. */
  get next() {
    const place = this.#rows.findIndex(({ node }) => node.ariaCurrent);
    const isShown = (/** @type {Path} */ [name]) => name === 'closing' || this.#state?.survey[name];
    return this.#rows.slice(place + 1).find(({ item }) => isShown(item.path))?.item.path;
  }

  /** @param {Group[]} groups */
  #rebuild(groups) {
    this.#rows = [];
    const sections = groups.map(({ title, block, items }) => {
      const add = block && iconButton('plus', `Add to the ${title.toLowerCase()}`, () => this.#actions.add(block));
      const count = block && items.length > 0 && h('span', { class: 'muted' }, whole(items.length));
      const head = h('div', { class: 'outline-head' }, h('h2', {}, title), count, add);
      const empty = block && !items.length && h('p', { class: 'hint' }, IF_EMPTY[block]);
      if (empty) this.#takeDrops(empty, [block, 0]);
      return h('section', {}, head, empty, ...items.map((item) => this.#row(item, Boolean(block))));
    });
    fill(this.#list, ...sections, !groups.length && h('p', { class: 'hint' }, 'No question has those words.'));
  }

  /**
   * @param {Item} item
   * @param {boolean} isQuestion
   */
  #row(item, isQuestion) {
    const node = h('button', {
      type: 'button',
      class: 'outline-row',
      onclick: () => this.#actions.select(item.path, true),
    });
    this.#rows.push({ item, node, drawn: '' });
    if (!isQuestion) return node;
    node.draggable = true;
    node.ondragstart = (event) => {
      this.#dragged = item.path;
      event.dataTransfer?.setData('application/x-askfew-question', '');
    };
    node.ondragend = () => (this.#dragged = undefined);
    this.#takeDrops(node, item.path);
    return node;
  }

  /**
   * @param {HTMLElement} node
   * @param {Path} to
   */
  #takeDrops(node, to) {
    node.ondragover = (event) => {
      if (!this.#dragged) return;
      event.preventDefault();
      node.dataset.drop = this.#dragged[0] === to[0] && this.#dragged[1] < to[1] ? 'after' : 'before';
    };
    node.ondragleave = () => delete node.dataset.drop;
    node.ondrop = () => {
      delete node.dataset.drop;
      if (this.#dragged && String(this.#dragged) !== String(to)) this.#actions.move(this.#dragged, to);
      this.reveal(true);
    };
  }

  /**
   * Arrows go through the list, and with Alt they move the question.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const place = this.#rows.findIndex(({ node }) => node === event.target);
    const next = { ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: this.#rows.length - 1 }[event.key];
    if (place < 0 || next === undefined || !(next in this.#rows)) return;
    event.preventDefault();
    const from = this.#rows[place].item.path;
    const to = this.#rows[next].item.path;
    if (!event.altKey) this.#actions.select(to, false);
    else if (from[0] === to[0]) this.#actions.move(from, to);
    this.reveal(true);
  }
}
