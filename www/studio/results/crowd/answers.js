// The forms that show an item's answers, and take some of them elsewhere.

/** @import { Editing } from './editors.js' */
import { fill, h } from '../../ui/dom.js';
import { counted } from '../../ui/format.js';
import { action } from './action.js';
import { askCrowd, reasonFor } from './api.js';
import { editor, itemChooser } from './editors.js';

/** More would make the page slow to draw. Ticked answers are listed first, and count even past this. */
const MOST_SHOWN = 300;
const TYPING_PAUSE_MS = 400;
const NONE_TICKED = 'Tick at least one answer.';

/** An item's answers, the most typical first, each with a box to tick. */
class AnswerList {
  #boxes = h('div', { class: 'choices answers', role: 'group', 'aria-label': 'Answers' }, 'Loading…');
  #count = h('p', { class: 'muted', role: 'status' });
  node = h('div', { class: 'stack' }, this.#count, this.#boxes);
  /** @type {{ id: string, text: string }[]} */
  #answers = [];
  /** @type {Set<string>} */
  #ticked = new Set();
  /** Once the researcher has ticked something, no proposal overrides it. */
  #isTouched = false;

  /** @param {string} item */
  constructor(item) {
    askCrowd(`/answers/${item}`).then(
      (answers) => {
        this.#answers = answers;
        this.#draw();
      },
      (error) => fill(this.#boxes, reasonFor(error)),
    );
  }

  get ticked() {
    return [...this.#ticked];
  }

  /** @param {string[]} ids */
  propose(ids) {
    if (this.#isTouched) return;
    this.#ticked = new Set(ids);
    this.#draw();
  }

  #draw() {
    /** @param {{ id: string, text: string }} answer */
    const box = ({ id, text }) => {
      const onchange = () => {
        this.#isTouched = true;
        if (!this.#ticked.delete(id)) this.#ticked.add(id);
        this.#tell();
      };
      const input = h('input', { type: 'checkbox', checked: this.#ticked.has(id), onchange });
      return h('label', {}, input, h('span', { dir: 'auto' }, text));
    };
    const rank = (/** @type {{ id: string }} */ { id }) => (this.#ticked.has(id) ? 0 : 1);
    const ordered = [...this.#answers].sort((a, b) => rank(a) - rank(b));
    const showRest = action(`Show all ${ordered.length.toLocaleString()}`, () =>
      showRest.replaceWith(...ordered.slice(MOST_SHOWN).map(box)),
    );
    fill(this.#boxes, ...ordered.slice(0, MOST_SHOWN).map(box), ordered.length > MOST_SHOWN && showRest);
    this.#tell();
  }

  #tell() {
    fill(this.#count, `${this.#ticked.size.toLocaleString()} of ${counted(this.#answers.length, 'answer')} ticked`);
  }
}

/**
 * As the new name is typed, the answers that suit it are ticked.
 * @param {Editing} editing
 */
export function splitForm(editing) {
  const item = editing.item.id;
  const answers = new AnswerList(item);
  const propose = async () => {
    const text = name.value.trim();
    // Ticking by hand still works.
    const ids = text ? await askCrowd(`/split/${item}?text=${encodeURIComponent(text)}`).catch(() => []) : [];
    if (text === name.value.trim()) answers.propose(ids);
  };
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = window.setTimeout(propose, TYPING_PAUSE_MS);
  };
  const name = h('input', { required: true, dir: 'auto', oninput });
  const decision = () =>
    answers.ticked.length ? { action: 'split', item, text: name.value, answers: answers.ticked } : NONE_TICKED;
  return editor('Split off', decision, editing, h('label', {}, 'Name of the new theme', name), answers.node);
}

/** @param {Editing} editing */
export function moveForm(editing) {
  const item = editing.item.id;
  const answers = new AnswerList(item);
  const { node, chosen } = itemChooser('Move the ticked answers to', editing);
  const nowhere = h('input', { type: 'radio', name: 'into' });
  const decision = () => {
    if (!answers.ticked.length) return NONE_TICKED;
    if (!chosen() && !nowhere.checked) return 'Choose where they go.';
    return { action: 'move', item, into: chosen(), answers: answers.ticked };
  };
  const outOfAll = h(
    'div',
    { class: 'choices' },
    h('label', {}, nowhere, 'No other theme: only take them out of this one'),
  );
  return editor('Move', decision, editing, answers.node, node, outOfAll);
}
