// What the collector's `progress` route says, as a chart and a table.

import { h } from '../page/dom.js';
import { action, dataTable } from '../page/panel.js';

/**
 * @typedef {{ day: string, started: number, finished: number }} Day
 * @typedef {{ id: string, received: string, finished: boolean, screened_out: boolean, answers: number, flag: string }} Recent
 * @typedef {{ started: number, finished: number, screened_out: number, previews: number, flagged: number }} Counts
 * @typedef {Counts & { title: string, version: string, closed: boolean, crowd: boolean, days: Day[], recent: Recent[] }} Progress
 */

const CHART_DAYS = 14;

/**
 * The two weeks up to the last record. A day with none still takes its place.
 * @param {Day[]} days
 */
export function dayChart(days) {
  const last = days.length ? Date.parse(days[days.length - 1].day) : Date.now();
  const shown = [...Array(CHART_DAYS)].map((_, place) => {
    const day = new Date(last - (CHART_DAYS - 1 - place) * 864e5).toISOString().slice(0, 10);
    return days.find((one) => one.day === day) ?? { day, started: 0, finished: 0 };
  });
  const most = Math.max(1, ...shown.map((day) => day.started));
  /** @param {string} day */
  const dated = (day) => new Date(day).toLocaleDateString([], { day: 'numeric', month: 'short', timeZone: 'UTC' });
  const columns = shown.map(({ day, started, finished }) => {
    const label = `${dated(day)}: ${started} started, ${finished} finished`;
    const column = h(
      'div',
      { role: 'img', 'aria-label': label, title: label },
      started > 0 && h('span', {}, String(started)),
      h('i'),
      h('b'),
    );
    column.style.setProperty('--finished', String(finished / most));
    column.style.setProperty('--rest', String((started - finished) / most));
    return column;
  });
  const axis = [dated(shown[0].day), dated(shown[CHART_DAYS - 1].day)];
  return h(
    'div',
    {},
    h('div', { class: 'chart' }, ...columns),
    h('div', { class: 'axis muted' }, ...axis.map((text) => h('span', {}, text))),
    h('p', { class: 'muted' }, 'Solid bars are finished interviews. Days are in UTC.'),
  );
}

/**
 * @param {Recent[]} recent
 * @param {(id: string) => void} onErase
 */
export function recentTable(recent, onErase) {
  if (!recent.length) return h('p', { class: 'muted' }, 'Nobody has answered yet.');
  /** @param {Recent} interview */
  const row = ({ id, received, finished, screened_out, answers, flag }) => {
    const erase = action('Erase', () => onErase(id), 'danger');
    erase.setAttribute('aria-label', `Erase ${id}`);
    const status = h(
      'span',
      {},
      screened_out ? 'Screened out' : finished ? 'Finished' : 'Unfinished',
      flag && ' ',
      flag && h('span', { class: 'badge' }, flag),
    );
    return [
      new Date(received).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }),
      status,
      String(answers),
      h('code', { title: id }, id),
      erase,
    ];
  };
  return dataTable('The latest interviews', ['Received', 'Status', 'Answers', 'Id', 'Action'], recent.map(row));
}
