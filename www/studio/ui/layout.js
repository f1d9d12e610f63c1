// The pieces that every screen is made of.

import { h } from './dom.js';
import { icon } from './icons.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./icons.js').IconName} IconName */
/** @typedef {'info' | 'good' | 'warn' | 'bad' | 'neutral'} Tone */

/** @type {Record<Tone, IconName>} */
export const TONE_ICONS = { info: 'info', good: 'done', warn: 'warning', bad: 'error', neutral: 'info' };

/**
 * A screen's heading, which takes the focus when the screen opens, over its content.
 * @param {{ title: string, lead?: string, actions?: Child[] }} head
 * @param {Child[]} children
 */
export function page({ title, lead, actions = [] }, ...children) {
  const words = h('div', {}, h('h1', { tabindex: -1 }, title), lead && h('p', {}, lead));
  const head = h('div', { class: 'page-head' }, words, h('div', { class: 'row' }, ...actions));
  return h('div', { class: 'page' }, head, ...children);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const card = (title, ...children) => h('section', { class: 'card stack' }, h('h2', {}, title), ...children);

/** @param {Child[]} children */
export const row = (...children) => h('div', { class: 'row' }, ...children);

/** @param {Child[]} children */
export const stack = (...children) => h('div', { class: 'stack' }, ...children);

/**
 * @param {Tone} tone
 * @param {string} text
 */
export const badge = (tone, text) => h('span', { class: `badge ${tone}` }, text);

/**
 * @param {Tone} tone
 * @param {Child[]} children
 */
export const notice = (tone, ...children) =>
  h(
    'div',
    { class: `notice ${tone}`, role: tone === 'bad' && 'alert' },
    icon(TONE_ICONS[tone]),
    h('div', { class: 'stack' }, ...children),
  );

/**
 * Says why there is nothing here, and what to do about it.
 * @param {{ icon: IconName, title: string, text: string }} words
 * @param {Child[]} actions
 */
export const emptyState = (words, ...actions) =>
  h(
    'div',
    { class: 'empty' },
    h('span', { class: 'emblem' }, icon(words.icon)),
    h('h2', {}, words.title),
    h('p', {}, words.text),
    actions.some(Boolean) && row(...actions),
  );

export const loading = (text = 'Loading…') =>
  h('div', { class: 'loading', role: 'status' }, h('span', { class: 'spinner' }), text);
