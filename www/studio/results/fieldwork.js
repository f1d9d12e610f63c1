// How the fieldwork stands: totals, days, quotas, and with a collector the latest interviews.

/** @import { Fieldwork } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { button } from '../ui/controls.js';
import { confirm, dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { notices, replaceIfChanged, statistics } from '../ui/figures.js';
import { inMinutes, percent, whole } from '../ui/format.js';
import { badge, card, row } from '../ui/layout.js';
import { toast } from '../ui/toast.js';
import { dayChart } from './days.js';
import { learningOffer } from './learning.js';
import { askCollector } from './live.js';
import { RecentCard } from './recent.js';
import { noInterviews, recordsCard } from './records.js';

/** @param {Fieldwork} fieldwork */
function totals({ interviews, finished, broke_off, screened_out, over_quota, median_minutes, quotas }) {
  const share = (/** @type {number} */ count) =>
    interviews ? `${percent(count / interviews)} of those who began` : undefined;
  return statistics([
    { label: 'Finished', value: whole(finished), note: share(finished) },
    { label: 'Unfinished', value: whole(broke_off) },
    { label: 'Screened out', value: whole(screened_out) },
    ...(quotas.length || over_quota ? [{ label: 'Over quota', value: whole(over_quota) }] : []),
    { label: 'Median time', value: median_minutes === null ? '–' : inMinutes(median_minutes) },
  ]);
}

/** @param {Fieldwork} fieldwork */
function leftOutNote({ left_out }) {
  const reasons = Object.entries({
    'that you excluded': left_out.excluded,
    'from previews and tests': left_out.previews,
    'played from the pilot': left_out.rehearsed,
    'of an unknown version': left_out.unknown_versions,
    'of another study': left_out.other_studies,
  });
  const found = reasons.filter(([, count]) => count).map(([reason, count]) => `${whole(count)} ${reason}`);
  return (
    found.length > 0 && h('p', { class: 'hint' }, `Left out of these totals and of the results: ${found.join(', ')}.`)
  );
}

/** @param {Fieldwork['quotas']} quotas */
function quotaCard(quotas) {
  const rows = quotas.map(({ id, count, limit }) => {
    const words = row(
      h('b', { class: 'grow clipped' }, id),
      count >= limit && badge('good', 'Full'),
      `${whole(count)} of ${whole(limit)}`,
    );
    return h('div', {}, words, h('progress', { class: 'quota', value: count, max: limit, 'aria-label': id }));
  });
  return card('Quotas', ...rows);
}

/**
 * The two things that only a collector can do: close the study, and erase.
 * @param {Field} field
 */
async function collectorParts(field) {
  let progress = await askCollector('progress');
  const state = h('div', { class: 'row grow' });
  const setClosed = async () => {
    const closed = !progress.closed;
    await askCollector('closed', 'PUT', closed);
    await read();
    toast(closed ? 'Closed. Interviews under way can finish, and are flagged as late.' : 'The study is open.');
  };
  /** @param {string} id */
  const erase = async (id) => {
    const text = `Interview ${id} and its text are erased for good. To only leave it out of the results, use Quality.`;
    if (!(await confirm({ title: 'Erase this interview?', text, accept: 'Erase it', danger: true }))) return;
    const { found, warning } = await askCollector(`interviews/${id}`, 'DELETE');
    await field.refresh();
    recent.draw(progress.recent, true);
    toast(found ? 'The interview was erased.' : 'That interview is not here, and will not be stored if it arrives.');
    // A copy that is left behind must not go unseen, as a message that fades could.
    if (warning) await dialog({ title: 'Take note' }, h('p', {}, `${warning}.`));
  };
  const toggle = button('', setClosed);
  const recent = new RecentCard(erase);
  const draw = () => {
    const words = h(
      'span',
      { class: 'muted' },
      progress.closed ? 'New respondents are turned away.' : 'These figures update by themselves.',
    );
    replaceIfChanged(state, progress.closed ? badge('neutral', 'Closed') : badge('good', 'Open'), words);
    const label = progress.closed ? 'Reopen the study' : 'Close the study';
    if (toggle.textContent !== label) fill(toggle, label);
    recent.draw(progress.recent);
  };
  const read = async () => {
    progress = await askCollector('progress');
    draw();
  };
  field.onReading(read);
  draw();
  const preview = h('a', { class: 'button', href: './?preview', target: '_blank' }, 'Preview');
  return { bar: h('div', { class: 'row fieldwork-bar' }, state, preview, toggle), recent: recent.node };
}

/** @param {Field} field */
export async function fieldworkPart(field) {
  const collector = field.isCollecting ? await collectorParts(field) : undefined;
  const figures = h('div', { class: 'stack' });
  const draw = () => {
    const { fieldwork } = field;
    const waiting = field.study.overview.has_collector
      ? 'Interviews appear here as they arrive.'
      : 'Once you have records, drop them below.';
    const quotas = fieldwork.quotas.length > 0 && quotaCard(fieldwork.quotas);
    const days = fieldwork.days.length > 0 && card('Interviews by day', dayChart(fieldwork.days));
    const warnings = field.notices.filter(({ level }) => level === 'warning');
    fill(
      figures,
      fieldwork.interviews ? totals(fieldwork) : noInterviews(field, waiting),
      leftOutNote(fieldwork),
      notices(warnings, ''),
      (days || quotas) && h('div', { class: 'tiles fieldwork-cards' }, days, quotas),
    );
  };
  field.onChange(draw);
  draw();
  return [collector?.bar, learningOffer(field), figures, collector?.recent, recordsCard(field)];
}
