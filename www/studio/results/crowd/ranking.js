// The live ranking, with each interval drawn on the rating scale.

/** @import { Estimate, Overview, Wording } from './api.js' */
import { h } from '../../ui/dom.js';
import { dataTable } from '../../ui/figures.js';

const MOST_RANKED = 200;

/**
 * @param {Estimate} estimate
 * @param {number[]} codes
 */
function intervalBar({ mean, low, high }, codes) {
  const bar = h('span', { class: 'interval', 'aria-hidden': 'true' }, low !== null && h('i'), mean !== null && h('b'));
  for (const [name, value] of Object.entries({ mean, low, high })) {
    if (value !== null)
      bar.style.setProperty(`--${name}`, `${(100 * (value - codes[0])) / (codes[codes.length - 1] - codes[0])}%`);
  }
  return bar;
}

/**
 * @param {(Wording & Estimate)[]} standings
 * @param {Overview} overview
 */
export function rankingTable(standings, { top, codes }) {
  const ranked = standings.filter(({ rank }) => rank !== null);
  if (!ranked.some(({ ratings }) => ratings)) return [h('p', { class: 'crowd-empty' }, 'Nothing has been rated yet.')];
  const figure = (/** @type {number | null} */ value) => value?.toFixed(2) ?? '–';
  /** @param {Wording & Estimate} one */
  const row = (one) => [
    String(one.rank),
    one.text,
    figure(one.mean),
    intervalBar(one, codes),
    one.low === null ? '–' : `${figure(one.low)} to ${figure(one.high)}`,
    `${Math.round(100 * (one.top_chance ?? 0))}%`,
    one.ratings.toLocaleString(),
  ];
  const headings = [
    '#',
    'Item',
    { number: 'Mean' },
    `${codes[0]} to ${codes[codes.length - 1]}`,
    { number: '95% interval' },
    { number: `In top ${top}` },
    { number: 'Ratings' },
  ];
  const table = dataTable('Ranking', headings, ranked.slice(0, MOST_RANKED).map(row));
  table.classList.add('ranking');
  const rest =
    ranked.length > MOST_RANKED ? ` These are the first ${MOST_RANKED} of ${ranked.length.toLocaleString()}.` : '';
  return [
    table,
    h(
      'p',
      { class: 'muted' },
      `An item with few ratings is ranked nearer the middle than its mean alone would put it. Survey weights are not applied here.${rest}`,
    ),
  ];
}
