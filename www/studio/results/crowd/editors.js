// The forms that open under an item. Enter saves and Escape cancels.

/** @import { Child } from '../../ui/dom.js' */
/** @import { CrowdItem, Decide, Decision } from './api.js' */
import { fill, h } from '../../ui/dom.js';
import { action } from './action.js';
import { askCrowd } from './api.js';

const MOST_CHOICES = 6;

/**
 * What a form needs from the list that it is in.
 * @typedef {{ item: CrowdItem, bank: CrowdItem[], decide: Decide, close: () => void }} Editing
 */

/**
 * It closes only once its decision is saved, so a refusal loses nothing that was typed.
 * @param {string} verb
 * @param {() => Decision | string} decision Or what is missing for one.
 * @param {Editing} editing
 * @param {Child[]} fields
 */
export function editor(verb, decision, { decide, close }, ...fields) {
  const fault = h('p', { class: 'fault', role: 'alert' });
  let isSaving = false;
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    const made = decision();
    const refusal = typeof made === 'string' ? made : await decide(made);
    isSaving = false;
    if (refusal) fill(fault, refusal);
    else close();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === 'Escape' && close();
  const buttons = h('div', { class: 'row' }, h('button', { class: 'button primary' }, verb), action('Cancel', close));
  return h('form', { class: 'stack', onsubmit, onkeydown }, ...fields, fault, buttons);
}

/** @param {Editing} editing */
export function rewordForm(editing) {
  const { item } = editing;
  const input = h('input', { value: item.text, required: true, dir: 'auto' });
  const note =
    item.state === 'active' &&
    h('p', { class: 'muted' }, 'New wording starts a new item. Ratings so far stay with the old one.');
  const decision = () => ({ action: 'reword', item: item.id, text: input.value });
  return editor('Save and approve', decision, editing, h('label', {}, 'Wording', input), note);
}

/**
 * Offers the other items nearest in meaning, or those that hold what is typed.
 * @param {string} label
 * @param {Editing} editing
 */
export function itemChooser(label, { item, bank }) {
  const others = bank.filter(({ id, state }) => id !== item.id && (state === 'active' || state === 'pending'));
  const choices = h('div', { class: 'choices', role: 'radiogroup', 'aria-label': label });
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
  return {
    node: h('div', { class: 'stack' }, h('label', {}, label, input), choices),
    chosen: () => radios().find((radio) => radio.checked)?.value,
  };
}

/** @param {Editing} editing */
export function mergeForm(editing) {
  const { node, chosen } = itemChooser('Merge into', editing);
  const decision = () => (chosen() ? { action: 'merge', item: editing.item.id, into: chosen() } : 'Choose an item.');
  return editor('Merge', decision, editing, node);
}
