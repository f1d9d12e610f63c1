// What the collector's `progress` route says, as totals, a chart and a table of quotas.

import { h } from '../page/dom.js';
import { card, dataTable, tiles } from '../page/panel.js';

/**
 * @typedef {{ day: string, started: number, finished: number }} Day
 * @typedef {{ id: string, received: string, finished: boolean, screened_out: boolean, answers: number, flag: string }} Recent
 * @typedef {{ id: string, limit: number, count: number }} Quota
 * @typedef {{ started: number, finished: number, screened_out: number, previews: number, flagged: number }} Totals
 * @typedef {{ excluded: number, replayed: number, unknown_version: number }} LeftOut
 * @typedef {{ title: string, version: string, closed: boolean, crowd: boolean }} About
 * @typedef {{ days: Day[], recent: Recent[], quotas?: Quota[], downloads: string[], variables: string[] }} Lists
 * @typedef {Totals & LeftOut & About & Lists} Progress
 */

const CHART_DAYS = 14;
const DAY_MS = 24 * 60 * 60 * 1000;

/** @param {Progress} progress */
export function totals(progress) {
  const { started, finished, screened_out, previews, flagged } = progress;
  const counts = tiles({
    Finished: finished,
    Unfinished: started - finished - screened_out,
    'Screened out': screened_out,
    Previews: previews,
    Flagged: flagged,
  });
  return h('div', { class: 'totals' }, counts, h('p', { class: 'muted' }, leftOutNote(progress)));
}

/** @param {LeftOut} progress */
function leftOutNote({ excluded, replayed, unknown_version }) {
  const reasons = Object.entries({
    'listed in exclude.csv': excluded,
    'played by askfew replay': replayed,
    'of an unknown version': unknown_version,
  });
  const found = reasons.filter(([, count]) => count).map(([reason, count]) => `${count.toLocaleString()} ${reason}`);
  return found.length
    ? `Left out of these totals and of the results: ${found.join(', ')}.`
    : 'Interviews that you list in exclude.csv are left out of these totals and of the results.';
}

/** @param {Quota[]} quotas */
export function quotaCard(quotas) {
  const rows = quotas.map(({ id, count, limit }) => [
    id,
    h('progress', { value: count, max: limit, 'aria-label': id }),
    `${count.toLocaleString()} of ${limit.toLocaleString()}`,
    count < limit ? 'Open' : h('span', { class: 'badge' }, 'Full'),
  ]);
  return card('Quotas', dataTable('The quotas', ['Quota', 'Progress', 'Count', 'State'], rows));
}

/**
 * The two weeks up to the last record. A day with none still takes its place.
 * @param {Day[]} days
 */
export function dayChart(days) {
  const last = days.length ? Date.parse(days[days.length - 1].day) : Date.now();
  const shown = [...Array(CHART_DAYS)].map((_, place) => {
    const [day] = new Date(last - (CHART_DAYS - 1 - place) * DAY_MS).toISOString().split('T');
    return days.find((one) => one.day === day) ?? { day, started: 0, finished: 0 };
  });
  const most = Math.max(1, ...shown.map((day) => day.started));
  const ends = [shown[0], shown[CHART_DAYS - 1]].map(({ day }) => h('span', {}, shortDate(day)));
  return h(
    'div',
    {},
    h('div', { class: 'chart' }, ...shown.map((day) => dayColumn(day, most))),
    h('div', { class: 'axis muted' }, ...ends),
    h('p', { class: 'muted' }, 'Solid bars are finished interviews. Days are in UTC.'),
  );
}

/**
 * @param {Day} day
 * @param {number} most The count that fills the chart's height.
 */
function dayColumn({ day, started, finished }, most) {
  const label = `${shortDate(day)}: ${started} started, ${finished} finished`;
  const count = started > 0 && h('span', {}, String(started));
  const column = h('div', { role: 'img', 'aria-label': label, title: label }, count, h('i'), h('b'));
  column.style.setProperty('--finished', String(finished / most));
  column.style.setProperty('--rest', String((started - finished) / most));
  return column;
}

/** @param {string} day */
const shortDate = (day) => new Date(day).toLocaleDateString([], { day: 'numeric', month: 'short', timeZone: 'UTC' });
