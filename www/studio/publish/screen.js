// The Publish screen.

/** @import { Child } from '../ui/dom.js' */
import { addressOf, reopenScreen } from '../frame/route.js';
import { linkButton } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { page } from '../ui/layout.js';
import { endpointChooser } from './endpoint.js';
import { downloads, siteAddress } from './files.js';
import { goLive } from './live.js';
import { readiness } from './readiness.js';

/**
 * @param {string} title
 * @param {string} lead
 * @param {Child[]} children
 */
const part = (title, lead, children) =>
  h(
    'section',
    { class: 'card stack' },
    h('div', {}, h('h2', {}, title), h('p', { class: 'muted' }, lead)),
    ...children,
  );

/** @type {import('../frame/screen.js').Screen} */
export async function publishScreen({ study, signal }) {
  await study.settled();
  await study.refresh();
  const status = h('div', { role: 'status' }, readiness(study));
  study.on('overview', () => fill(status, readiness(study)), signal);
  study.on('replaced', reopenScreen, signal);

  const { nodes: chooser, requireSettled } = endpointChooser(study);
  const parts = study.overview.has_collector
    ? [
        part('Go live', 'This server shows the survey and stores the answers.', goLive(study, requireSettled, signal)),
        part('Where answers go', 'Keep the collector, unless you publish the survey somewhere else.', chooser),
        part('Publish it somewhere else', 'Download the survey again after any change.', [
          ...downloads(study, requireSettled),
          ...siteAddress(study),
        ]),
      ]
    : [
        part(
          '1. Choose where answers go',
          'The survey runs in each respondent’s browser, and sends its record here.',
          chooser,
        ),
        part('2. Download the survey', 'Download it again after any change.', downloads(study, requireSettled)),
        part(
          '3. Share it',
          'Once the site is online, get its link, a QR code, and snippets for a page or Qualtrics.',
          siteAddress(study),
        ),
      ];
  const actions = [linkButton('Next: results', addressOf('results'), { icon: 'forward' })];
  const screen = page({ title: 'Publish', lead: 'Put the survey in front of respondents.', actions }, status, ...parts);
  screen.classList.add('publish');
  return screen;
}
