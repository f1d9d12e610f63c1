// The pieces of the screens for a kiosk's staff, which panel.css styles.

/** @import { Child } from './dom.js' */
import { fill, h } from './dom.js';

/**
 * A double click counts once, since its second half could land on the next row's button.
 * @param {string} label
 * @param {(event: Event) => unknown} onclick
 * @param {'primary' | 'danger'} [kind]
 */
export const action = (label, onclick, kind) =>
  h('button', { type: 'button', class: kind, onclick: (event) => event.detail > 1 || onclick(event) }, label);

/**
 * Leaves the same words alone, since a screen reader would repeat them.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) fill(element, text);
}

/** @param {string | number} time */
export const dateAndTime = (time) => new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });

/**
 * @param {string} title
 * @param {Child[]} content
 */
export const card = (title, ...content) => h('section', { class: 'card' }, h('h2', {}, title), ...content);

/** @param {{ [label: string]: number }} counts */
export function tiles(counts) {
  const tile = (/** @type {[string, number]} */ [label, count]) =>
    h('div', { class: 'card' }, h('dt', {}, label), h('dd', {}, count.toLocaleString()));
  return h('dl', { class: 'tiles' }, ...Object.entries(counts).map(tile));
}

/**
 * It scrolls sideways on a phone, so the keyboard must be able to reach it.
 * @param {string} label
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function dataTable(label, headings, rows) {
  const head = h('thead', {}, h('tr', {}, ...headings.map((heading) => h('th', { scope: 'col' }, heading))));
  const body = h('tbody', {}, ...rows.map((row) => h('tr', {}, ...row.map((cell) => h('td', {}, cell)))));
  return h('div', { class: 'scroller', role: 'group', 'aria-label': label, tabindex: 0 }, h('table', {}, head, body));
}

/**
 * Asks for a PIN.
 * @param {string} title
 * @param {string} label
 * @param {{ [name: string]: string }} attributes The input's.
 * @param {(secret: string) => Promise<string>} attempt Says what was wrong with it, if anything.
 * @param {Child} [more]
 */
export function secretForm(title, label, attributes, attempt, more) {
  const input = h('input', { type: 'password', autocomplete: 'off', required: true, ...attributes });
  const fault = h('p', { class: 'fault', role: 'alert' });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const secret = input.value.trim();
    input.value = '';
    fill(fault, await attempt(secret));
  };
  const buttons = h('div', { class: 'row' }, h('button', { class: 'primary' }, 'Open'), more);
  return h(
    'form',
    { class: 'card narrow', onsubmit },
    h('h1', {}, title),
    h('label', {}, label, input),
    fault,
    buttons,
  );
}
