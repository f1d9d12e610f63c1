// One question's results: a row for each answer and a column for each group, with a bar and its interval in each cell.

/** @import { Estimate, Figure, QuestionToplines, Toplines } from '../protocol.js' */
import { h } from '../ui/dom.js';
import { scroller } from '../ui/figures.js';
import { percent, sentence, whole } from '../ui/format.js';

/** The colours of tokens.css. Everyone has the first. */
const SERIES_COUNT = 6;
const NUMBER = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @param {Figure} figure */
const isShare = ({ kind }) => kind !== 'mean' && kind !== 'mean_place';

/**
 * The ends of the axis that a figure is drawn on. All shares have the same, so that any two bars can be compared.
 * @param {QuestionToplines} question
 * @param {Figure} figure
 */
function axisOf(question, figure) {
  if (isShare(figure)) return [0, 1];
  const alike = question.figures.filter(({ kind }) => kind === figure.kind);
  const ends = alike.flatMap(({ estimates }) =>
    estimates.flatMap((one) => (one ? [one.low ?? one.value, one.high ?? one.value] : [])),
  );
  return question.range ?? [Math.min(...ends), Math.max(...ends)];
}

/**
 * @param {Estimate} estimate
 * @param {Figure} figure
 * @param {number[]} axis
 */
function mark({ value, low, high }, figure, [start, end]) {
  const node = h(
    'span',
    { class: isShare(figure) ? 'mark' : 'mark is-point', 'aria-hidden': 'true' },
    h('b'),
    low !== null && h('i'),
  );
  for (const [name, point] of Object.entries({ value, low, high })) {
    const share = end > start ? ((point ?? value) - start) / (end - start) : 0.5;
    node.style.setProperty(`--${name}`, `${100 * Math.min(1, Math.max(0, share))}%`);
  }
  return node;
}

/**
 * @param {Estimate | null | undefined} change
 * @param {Figure} figure
 */
function changeNote(change, figure) {
  if (!change) return undefined;
  const size = isShare(figure) ? whole(Math.abs(100 * change.value)) : NUMBER.format(Math.abs(change.value));
  const isClear = change.low !== null && change.high !== null && (change.low > 0 || change.high < 0);
  const arrow = change.value > 0 ? '▲' : '▼';
  const sign = Number(size) === 0 ? '' : change.value > 0 ? '+' : '−';
  return h(
    'span',
    { class: isClear ? 'change is-clear' : 'change' },
    isClear ? `${arrow} ${sign}${size}` : sign + size,
  );
}

/**
 * @param {Figure} figure
 * @param {number} group
 * @param {number[]} axis
 */
function cell(figure, group, axis) {
  const estimate = figure.estimates[group];
  if (!estimate) return h('td', { class: 'muted' }, '–');
  const { value, low, high } = estimate;
  const end = (/** @type {number} */ point) => (isShare(figure) ? whole(100 * point) : NUMBER.format(point));
  const interval = low === null || high === null ? 'no interval' : `${end(low)} to ${end(high)}`;
  const node = h(
    'td',
    {},
    h(
      'div',
      { class: 'estimate' },
      h('b', {}, isShare(figure) ? percent(value) : NUMBER.format(value)),
      mark(estimate, figure, axis),
      h('small', {}, interval),
      changeNote(figure.changes[group], figure),
    ),
  );
  node.style.setProperty('--series', `var(--series-${group ? 2 + ((group - 1) % (SERIES_COUNT - 1)) : 1})`);
  return node;
}

/**
 * @param {QuestionToplines} question
 * @param {Toplines['groups']} groups
 */
export function questionChart(question, groups) {
  const { id, text, base, figures, bases } = question;
  const hasVariables = new Set(groups.map(({ variable }) => variable)).size > 2;
  const names = groups.map(({ variable, level }) =>
    !variable ? 'Everyone' : hasVariables ? `${variable}: ${level}` : level,
  );
  const head = h(
    'thead',
    { class: groups.length === 1 && 'visually-hidden' },
    h(
      'tr',
      {},
      h('th', { scope: 'col' }, h('span', { class: 'visually-hidden' }, 'Answer')),
      ...names.map((name) => h('th', { scope: 'col', dir: 'auto' }, name)),
    ),
  );
  const rows = figures.map((figure, place) => {
    const axis = axisOf(question, figure);
    const endsKind = figure.kind !== figures[place + 1]?.kind;
    const label = h('th', { scope: 'row' }, h('bdi', {}, figure.label));
    return h(
      'tr',
      { class: `${figure.kind} ${endsKind ? 'ends-kind' : ''}` },
      label,
      ...groups.map((_, group) => cell(figure, group, axis)),
    );
  });
  const sizes = bases.map(({ answers, effective_base }) =>
    h('td', {}, whole(answers), effective_base > 0 && ` (${whole(effective_base)})`),
  );
  const foot = h('tfoot', {}, h('tr', {}, h('th', { scope: 'row' }, 'Answers (effective base)'), ...sizes));
  const table = h(
    'table',
    { class: groups.length > 1 ? 'topline is-split' : 'topline' },
    head,
    h('tbody', {}, ...rows),
    foot,
  );
  const notes = [...new Set(bases.flatMap(({ note }) => note ?? []))].map((note) =>
    h('p', { class: 'hint' }, sentence(note)),
  );
  const about = h('p', { class: 'hint' }, [id, base].filter(Boolean).join(' · '));
  return h(
    'section',
    { class: 'card stack topline-card' },
    h('div', {}, h('h2', { dir: 'auto' }, text || id), about),
    scroller(`Results of ${id}`, table),
    ...notes,
  );
}
