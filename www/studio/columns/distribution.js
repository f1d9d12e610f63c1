// A column's answers at a glance.

/** @import { Column } from '../protocol.js' */
import { h } from '../ui/dom.js';
import { counted, percent, whole } from '../ui/format.js';

/** More bars than this are too thin to see. */
const MAX_BARS = 24;
const BOUND = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

/** @typedef {{ label: string, count: number, isAnswer: boolean }} Bar */

/**
 * @param {Column} column
 * @returns {Bar[]}
 */
function barsOf({ histogram, values, kind }) {
  if (histogram) {
    const label = (/** @type {number[]} */ ...ends) => ends.map(BOUND.format).join(' to ');
    return histogram.map(({ low, high, count }) => ({ label: label(low, high), count, isAnswer: true }));
  }
  const shown = values.slice(0, MAX_BARS);
  return shown.map(({ label, count, meaning }) => ({ label, count, isAnswer: meaning === 'answer' || !kind }));
}

/**
 * @param {Column} column
 * @param {Bar[]} bars
 */
function captionOf({ histogram, kind, distinct }, bars) {
  if (histogram?.length) return [histogram[0].low, histogram[histogram.length - 1].high].map(BOUND.format);
  const answers = bars.filter((bar) => bar.isAnswer);
  if (kind === 'scale' && answers.length > 1) return [answers[0].label, answers[answers.length - 1].label];
  return [distinct ? counted(distinct, 'value') : 'Empty'];
}

/**
 * @param {Column} column
 * @param {number} rows The pilot's.
 */
export function distribution(column, rows) {
  const bars = barsOf(column);
  const tallest = Math.max(1, ...bars.map((bar) => bar.count));
  const described = bars.map((bar) => `${bar.label}: ${whole(bar.count)}`);
  const nodes = bars.map((bar, place) => {
    const node = h('i', { class: !bar.isAnswer && 'is-aside', title: described[place] });
    node.style.height = percent(bar.count / tallest);
    return node;
  });
  const blanks = column.blanks > 0 && `${percent(column.blanks / rows)} blank`;
  const label = [...described, blanks].filter(Boolean).join(', ') || 'Empty';
  const caption = captionOf(column, bars).map((text) => h('span', { class: 'clipped' }, text));
  const ends = h('div', { class: 'distribution-ends' }, ...caption);
  // The last label belongs under the last answer, and not under "Don't know".
  const barsAfter = bars.length - 1 - bars.findLastIndex((bar) => bar.isAnswer);
  if (caption.length > 1) ends.style.paddingRight = percent(barsAfter / bars.length);
  return h(
    'div',
    { class: 'distribution', role: 'img', 'aria-label': label },
    h('div', { class: 'distribution-bars' }, ...nodes),
    ends,
  );
}
