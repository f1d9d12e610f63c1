// What the core says besides its results.

/** @import { Notice } from '../protocol.js' */
import { h } from './dom.js';
import { sentence } from './format.js';
import { notice } from './layout.js';

/** @param {Notice[]} notices */
export const warningsOf = (notices) => notices.filter(({ level }) => level === 'warning');

/** @param {Notice[]} notices */
const othersOf = (notices) => notices.filter(({ level }) => level !== 'warning');

/**
 * Warnings come first.
 * @param {Notice[]} notices
 */
export function noticeList(notices) {
  const lines = [...warningsOf(notices), ...othersOf(notices)].map(({ text }) => h('li', {}, sentence(text)));
  return h('ul', { class: 'notice-list' }, ...lines);
}

/**
 * Warnings stand out, and the rest is folded away.
 * @param {Notice[]} notices
 * @param {string} [title] Of the fold.
 */
export function noticePanel(notices, title) {
  const warnings = warningsOf(notices);
  const others = othersOf(notices);
  const fold = others.length > 0 && h('details', { class: 'notes' }, h('summary', {}, title), noticeList(others));
  const warned = warnings.length > 0 && notice('warn', noticeList(warnings));
  return notices.length > 0 && h('div', { class: 'stack' }, warned, fold);
}
