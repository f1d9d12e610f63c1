// Interviews by day, as a chart.

/** @import { Fieldwork } from '../protocol.js' */
import { h } from '../ui/dom.js';
import { whole } from '../ui/format.js';

const CHART_DAYS = 14;
const DAY_MS = 24 * 60 * 60 * 1000;

/** @param {string} day */
const shortDate = (day) => new Date(day).toLocaleDateString([], { day: 'numeric', month: 'short', timeZone: 'UTC' });

/**
 * The two weeks up to the last interview. A day with none still takes its place.
 * @param {Fieldwork['days']} days
 */
export function dayChart(days) {
  // A respondent's clock may be years fast.
  const times = days.map(({ day }) => Date.parse(day)).filter((time) => time < Date.now() + DAY_MS);
  const last = times.length ? Math.max(...times) : Date.now();
  const shown = Array.from({ length: CHART_DAYS }, (_, place) => {
    const [day] = new Date(last - (CHART_DAYS - 1 - place) * DAY_MS).toISOString().split('T');
    return days.find((one) => one.day === day) ?? { day, started: 0, finished: 0 };
  });
  const most = Math.max(1, ...shown.map((day) => day.started));
  const ends = [shown[0], shown[CHART_DAYS - 1]].map(({ day }) => h('span', {}, shortDate(day)));
  return h(
    'div',
    {},
    h('div', { class: 'days' }, ...shown.map((day) => dayColumn(day, most))),
    h(
      'div',
      { class: 'row spread hint' },
      ends[0],
      h('span', {}, 'Solid bars are finished. Days are in UTC.'),
      ends[1],
    ),
  );
}

/**
 * @param {Fieldwork['days'][number]} day
 * @param {number} most The count that fills the chart's height.
 */
function dayColumn({ day, started, finished }, most) {
  const label = `${shortDate(day)}: ${started} started, ${finished} finished`;
  const count = started > 0 && h('span', {}, whole(started));
  const column = h('div', { role: 'img', 'aria-label': label, title: label }, count, h('i'), h('b'));
  column.style.setProperty('--finished', String(finished / most));
  column.style.setProperty('--rest', String((started - finished) / most));
  return column;
}
