/** @import { Question } from '../../package/interview.js' */
/** @import { Control } from '../controls/index.js' */
/** @import { Words } from '../words.js' */
import { fill, h } from '../dom.js';

/**
 * Without case or accents, so that "cote" finds Côte d’Ivoire.
 * @param {string} text
 */
const folded = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * Gives a long choice a box that narrows its list. The options stay native inputs.
 * @param {Control} choice
 * @param {Question} question
 * @param {Words} words
 * @returns {Control}
 */
export function withSearch(choice, question, words) {
  const rows = [...choice.node.querySelectorAll('label')].flatMap((node) => {
    const input = /** @type {HTMLInputElement} */ (node.querySelector('input'));
    return node.classList.contains('option') ? { node, input, text: folded(node.textContent ?? '') } : [];
  });
  const count = h('p', { class: 'hint', role: 'status' });
  const input = h('input', { type: 'search', part: 'input search', dir: 'auto', enterkeyhint: 'search' });
  input.addEventListener('input', (event) => {
    // Searching is no answer, and must not untick an opt-out.
    event.stopPropagation();
    const terms = folded(input.value).split(/\s+/);
    const matches = new Set(rows.filter(({ text }) => terms.every((term) => text.includes(term))));
    // What is chosen stays in sight, and so does "Other", for those who find nothing.
    for (const row of rows) {
      row.node.hidden = !matches.has(row) && !row.input.checked && !question.other?.includes(Number(row.input.value));
    }
    fill(count, input.value && words.phrase('matches', { n: matches.size, total: rows.length }));
  });
  input.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    rows.find((row) => !row.node.hidden)?.input.focus();
  });
  choice.node.classList.add('long-list');
  // After Back or a reload, the answer may be far down the list.
  requestAnimationFrame(() => {
    choice.node.scrollTop = rows.find((row) => row.input.checked)?.node.offsetTop ?? 0;
  });
  const box = h('label', { class: 'search' }, words.phrase('search'), input);
  return { ...choice, node: h('div', {}, box, count, choice.node) };
}
