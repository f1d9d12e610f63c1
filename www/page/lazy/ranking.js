/** @import { ControlMaker } from '../controls/index.js' */
import { optionRow, optionsOf } from '../controls/choice.js';
import { fill, h } from '../dom.js';

/**
 * Options are ticked in order of preference, and each shows its place. Nothing is dragged, nothing moves under the
 * finger, and no order counts as an answer until the respondent has given it.
 * @type {ControlMaker}
 */
export const rankingControl = (question, words, name, draft) => {
  let ranked = Array.isArray(draft) ? [...draft] : [];
  const status = h('p', { class: 'unseen', role: 'status' });
  const rows = optionsOf(question, words).map(({ code, label }) => {
    const row = optionRow('checkbox', name, code, false, ...words.isolate(label));
    const badge = h('b', { class: 'place', 'aria-hidden': 'true' });
    row.node.append(badge);
    row.input.addEventListener('input', () => {
      ranked = row.input.checked ? [...ranked, code] : ranked.filter((other) => other !== code);
      draw();
      fill(status, row.input.getAttribute('aria-label'));
    });
    return { ...row, code, label, badge };
  });
  function draw() {
    for (const { code, label, input, badge } of rows) {
      const n = ranked.indexOf(code) + 1;
      input.checked = n > 0;
      input.setAttribute('aria-label', n ? `${label}: ${words.phrase('place', { n, total: rows.length })}` : label);
      fill(badge, n > 0 && String(n));
    }
  }
  draw();
  return {
    node: h('div', { class: 'options ranking', part: 'options' }, ...rows.map((row) => row.node), status),
    read: () => (ranked.length ? [...ranked] : null),
    clear() {
      ranked = [];
      draw();
    },
    fault: () => (ranked.length < rows.length ? { phrase: 'rank_all' } : undefined),
  };
};
