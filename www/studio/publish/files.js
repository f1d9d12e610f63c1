// The survey as files, for a host of the researcher's own or a tablet.

/** @import { IconName } from '../ui/icons.js' */
/** @import { Published, Site } from '../protocol.js' */
/** @import { Outcome } from '../backend/backend.js' */
/** @import { Study } from '../study/study.js' */
import { button, field, showFault } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { notice, row } from '../ui/layout.js';
import { noticeList, warningsOf } from '../ui/notices.js';
import { isCancelled } from '../ui/cancelled.js';
import { needsOwnCollector } from './endpoint.js';
import { sharingPanel } from './sharing.js';

/** @type {{ form: Site['form'], icon: IconName, title: string, text: string, action: string, next: string }[]} */
const FORMS = [
  {
    form: 'zip',
    icon: 'globe',
    title: 'A website',
    text: 'Plain files for any host, such as Netlify, GitHub Pages or your university’s web space.',
    action: 'Download the site',
    next: 'Unzip it, and upload the whole folder to your host.',
  },
  {
    form: 'single_file',
    icon: 'tablet',
    title: 'A kiosk in one file',
    text: 'Opens on a laptop or tablet with no network, and starts afresh for each visitor.',
    action: 'Download the kiosk',
    next: 'Open the file in a browser. Staff export the records from its Staff screen.',
  },
];

/** @param {Study} study */
const addressKey = (study) => `askfew-site ${study.overview.id}`;

/** @param {Study} study */
function backupAdvice(study) {
  const text = 'You need this study to read the records, and it exists only in this browser. Keep a copy.';
  const save = button('Save the study', () => study.run('Packing the study', 'export_study'), { icon: 'download' });
  return notice('info', h('div', { class: 'row readiness' }, h('p', { class: 'grow' }, text), save));
}

/**
 * What to do next, with the kiosk's PIN and any warnings.
 * @param {string} text
 * @param {Outcome<'site' | 'publish'>} outcome
 */
export function publishedNotices(text, { reply, notices }) {
  const warnings = warningsOf(notices);
  return [
    notice('good', h('p', {}, text, ' The kiosk’s staff PIN is ', h('code', { class: 'pin' }, reply.pin), '.')),
    warnings.length > 0 && notice('warn', noticeList(warnings)),
  ];
}

/**
 * @param {Study} study
 * @param {() => Promise<void>} requireSettled
 */
export function downloads(study, requireSettled) {
  const result = h('div', { class: 'stack snippet', role: 'status' });

  /** @param {(typeof FORMS)[number]} choice */
  async function download({ form, next }) {
    fill(result);
    try {
      await requireSettled();
      if (form === 'zip' && needsOwnCollector(study))
        throw new Error('A website cannot store answers by itself. First choose where they go, above.');
      const url = localStorage.getItem(addressKey(study)) ?? undefined;
      const outcome = await study.run('Making the files', 'site', { form, url });
      fill(
        result,
        ...publishedNotices(`Saved ${outcome.download?.name}. ${next}`, outcome),
        study.backend.kind === 'browser' && backupAdvice(study),
      );
    } catch (error) {
      if (!isCancelled(error)) fill(result, notice('bad', messageOf(error)));
    }
  }

  const cards = FORMS.map((choice) =>
    h(
      'div',
      { class: 'publish-form' },
      h('span', { class: 'emblem' }, icon(choice.icon)),
      h(
        'div',
        { class: 'grow' },
        h('h3', {}, choice.title),
        h('p', { class: 'muted' }, choice.text),
        row(
          button(choice.action, () => download(choice), {
            icon: 'download',
            kind: study.overview.has_collector ? undefined : 'primary',
          }),
        ),
      ),
    ),
  );
  return [h('div', { class: 'tiles publish-forms' }, ...cards), result];
}

/**
 * Asks where the site was put, and gives the ways to share it.
 * @param {Study} study
 */
export function siteAddress(study) {
  const value = localStorage.getItem(addressKey(study)) ?? '';
  const input = h('input', { inputmode: 'url', value, required: true, placeholder: 'https://survey.example.org/' });
  const panel = h('div', { role: 'status' });

  async function show() {
    const typed = input.value.trim();
    const url = typed.includes('://') ? typed : `https://${typed}`;
    try {
      fill(panel, await sharingPanel(study, url));
      showFault(input);
      localStorage.setItem(addressKey(study), url);
    } catch (error) {
      fill(panel);
      showFault(input, messageOf(error));
    }
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    show();
  }

  if (value) show();
  const submit = h('button', { class: 'button' }, 'Get the link and QR code');
  return [h('form', { class: 'site-address', onsubmit }, field('The site’s address', input), submit), panel];
}
