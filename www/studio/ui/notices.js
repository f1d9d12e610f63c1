/** @import { Notice } from '../protocol.js' */
import { h } from './dom.js';

/**
 * The core's notices, warnings first.
 * @param {Notice[]} notices
 */
export function noticeList(notices) {
  const warningsFirst = notices.toSorted((a, b) => Number(b.level === 'warning') - Number(a.level === 'warning'));
  return h('ul', { class: 'notice-list' }, ...warningsFirst.map(({ text }) => h('li', {}, text)));
}

/** @param {Notice[]} notices */
export const warningsOf = (notices) => notices.filter(({ level }) => level === 'warning');
