// Ways to show numbers.

/** @import { Child } from './dom.js' */
import { fill, h } from './dom.js';

/** @param {{ label: string, value: string, note?: string }[]} figures */
export function statistics(figures) {
  const tiles = figures.map(({ label, value, note }) =>
    h(
      'div',
      { class: 'card' },
      h('dt', {}, label),
      h('dd', { class: 'statistic' }, value),
      note && h('dd', { class: 'hint' }, note),
    ),
  );
  return h('dl', { class: 'tiles statistics' }, ...tiles);
}

/**
 * It scrolls sideways on a phone, so the keyboard must be able to reach it.
 * @param {string} label
 * @param {(string | { number: string })[]} headings A column of numbers is set to the right.
 * @param {Child[][]} rows
 */
export function dataTable(label, headings, rows) {
  const classes = headings.map((heading) => typeof heading !== 'string' && 'number');
  const titles = headings.map((heading, at) =>
    h('th', { scope: 'col', class: classes[at] }, typeof heading === 'string' ? heading : heading.number),
  );
  const body = rows.map((cells) => h('tr', {}, ...cells.map((cell, at) => h('td', { class: classes[at] }, cell))));
  return scroller(
    label,
    h('table', { class: 'table' }, h('thead', {}, h('tr', {}, ...titles)), h('tbody', {}, ...body)),
  );
}

/**
 * @param {string} label
 * @param {HTMLElement} table
 */
export const scroller = (label, table) =>
  h('div', { class: 'scroller', role: 'group', 'aria-label': label, tabindex: 0 }, table);

/**
 * Leaves the focus, a selection and a screen reader in peace when nothing is new.
 * @param {HTMLElement} parent
 * @param {(HTMLElement | false | undefined)[]} nodes
 */
export function replaceIfChanged(parent, ...nodes) {
  const children = nodes.flatMap((node) => node || []);
  const isSame =
    parent.children.length === children.length && children.every((child, at) => child.isEqualNode(parent.children[at]));
  if (!isSame) fill(parent, ...children);
}
