// How the fieldwork stands: totals, days, quotas, and with a collector the latest interviews.

/** @import { Fieldwork } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { fill, h } from '../ui/dom.js';
import { statistics } from '../ui/figures.js';
import { inMinutes, percent, whole } from '../ui/format.js';
import { badge, card, row } from '../ui/layout.js';
import { noticePanel, warningsOf } from '../ui/notices.js';
import { collectorControls } from './collector.js';
import { dayChart } from './days.js';
import { learningOffer } from './learning.js';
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

/** @param {Field} field */
export async function fieldworkPart(field) {
  const collector = field.isCollecting ? await collectorControls(field) : undefined;
  const figures = h('div', { class: 'stack' });
  const draw = () => {
    const { fieldwork } = field;
    const waiting = field.study.overview.has_collector
      ? 'Interviews appear here as they arrive.'
      : 'Once you have records, drop them below.';
    const quotas = fieldwork.quotas.length > 0 && quotaCard(fieldwork.quotas);
    const days = fieldwork.days.length > 0 && card('Interviews by day', dayChart(fieldwork.days));
    fill(
      figures,
      fieldwork.interviews ? totals(fieldwork) : noInterviews(field, waiting),
      leftOutNote(fieldwork),
      noticePanel(warningsOf(field.notices)),
      (days || quotas) && h('div', { class: 'tiles fieldwork-cards' }, days, quotas),
    );
  };
  field.onChange(draw);
  draw();
  return [collector?.bar, learningOffer(field), figures, collector?.recent, recordsCard(field)];
}
