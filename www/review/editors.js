// The forms that open under an item. Enter saves and Escape cancels.

/** @import { Child } from '../page/dom.js' */
/** @import { CrowdItem, Decision } from './api.js' */
import { fill, h } from '../page/dom.js';
import { action } from '../page/panel.js';
import { askCrowd } from './api.js';

const MOST_CHOICES = 6;

/**
 * @param {string} verb
 * @param {() => Decision | undefined} decision
 * @param {(decision?: Decision) => void} close
 * @param {Child[]} fields
 */
function editor(verb, decision, close, ...fields) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    if (decision()) close(decision());
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === 'Escape' && close();
  const buttons = h(
    'div',
    { class: 'row' },
    h('button', { class: 'primary' }, verb),
    action('Cancel', () => close()),
  );
  return h('form', { class: 'stack', onsubmit, onkeydown }, ...fields, buttons);
}

/**
 * @param {CrowdItem} item
 * @param {(decision?: Decision) => void} close
 */
export function rewordForm(item, close) {
  const input = h('input', { value: item.text, required: true, dir: 'auto' });
  const note =
    item.state === 'active' &&
    h('p', { class: 'muted' }, 'New wording starts a new item. Ratings so far stay with the old one.');
  return editor(
    'Save and approve',
    () => ({ action: 'reword', item: item.id, text: input.value }),
    close,
    h('label', {}, 'Wording', input),
    note,
  );
}

/**
 * Offers the items nearest in meaning, or those that hold what is typed.
 * @param {CrowdItem} item
 * @param {CrowdItem[]} bank
 * @param {(decision?: Decision) => void} close
 */
export function mergeForm(item, bank, close) {
  const others = bank.filter(({ id, state }) => id !== item.id && (state === 'active' || state === 'pending'));
  const choices = h('div', { class: 'choices', role: 'radiogroup', 'aria-label': 'Item to merge into' });
  const radios = () => [...choices.querySelectorAll('input')];
  /** @type {CrowdItem[]} */
  let nearest = [];
  const offer = () => {
    const sought = input.value.trim().toLowerCase();
    const found = sought ? others.filter(({ text }) => text.toLowerCase().includes(sought)) : nearest;
    /** @type {(other: CrowdItem, at: number) => HTMLElement} */
    const choice = ({ id, text }, at) =>
      h('label', {}, h('input', { type: 'radio', name: 'into', value: id, checked: at === 0 }), text);
    fill(choices, ...found.slice(0, MOST_CHOICES).map(choice));
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    radios()[radios().findIndex((radio) => radio.checked) + step]?.click();
  };
  const input = h('input', { placeholder: 'Type to search', oninput: offer, onkeydown });
  askCrowd(`/nearest/${item.id}`)
    .then((/** @type {string[]} */ ids) => {
      nearest = ids.flatMap((id) => others.filter((other) => other.id === id));
      if (!input.value) offer();
    })
    // Searching still works.
    .catch(() => {});
  const decision = () => {
    const into = radios().find((radio) => radio.checked)?.value;
    return into ? { action: 'merge', item: item.id, into } : undefined;
  };
  return editor('Merge', decision, close, h('label', {}, 'Merge into', input), choices);
}
