// The studies that there are already.

/** @import { App } from '../frame/app.js' */
/** @import { Entry } from '../backend/shelf.js' */
/** @import { Study } from '../study/study.js' */
import { browserBackend } from '../backend/browser.js';
import { listStudies } from '../backend/shelf.js';
import { chooseKey, chosenKey, discard } from '../frame/places.js';
import { addressOf } from '../frame/route.js';
import { button, iconButton, linkButton, outsideLink } from '../ui/controls.js';
import { confirm } from '../ui/dialog.js';
import { h, saveFile } from '../ui/dom.js';
import { counted, dateAndTime } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { badge, row } from '../ui/layout.js';
import { withProgress } from '../ui/progress.js';

/**
 * Leaving a study drops the changes that it still has to store.
 * @param {App} app
 */
export function requireSaved({ study }) {
  if (study?.obstacle) throw new Error('The open study has changes that are not saved yet.');
}

/** @param {Entry} entry */
async function saveZip({ key }) {
  const pack = browserBackend(key).call;
  const { download } = await withProgress('Packing the study', (options) => pack({ op: 'export_study' }, options));
  if (download) saveFile(download.name, download);
}

/**
 * @param {App} app
 * @param {Entry} entry
 */
function studyRow(app, entry) {
  const isOpen = entry.key === chosenKey();
  function open() {
    if (isOpen && app.study) return location.assign(addressOf('edit'));
    requireSaved(app);
    chooseKey(entry.key);
    app.reopen('edit');
  }
  async function remove() {
    const loss = 'Its questions, pilot and records will be gone from this browser. To keep them, save a zip first.';
    const text = entry.isPublished ? `It was published, and you need it to read its records. ${loss}` : loss;
    if (!(await confirm({ title: `Delete “${entry.title}”?`, text, accept: 'Delete', danger: true }))) return;
    await discard(entry);
    // The open study may be waiting for the room that this frees.
    if (isOpen) app.reopen('start');
    else app.show();
  }
  const openButton = button('Open', open);
  openButton.ariaLabel = `Open ${entry.title}`;
  return h(
    'li',
    { class: 'study-row' },
    h('span', { class: 'emblem' }, icon('folder')),
    h(
      'div',
      { class: 'grow' },
      h('h3', { class: 'clipped' }, entry.title),
      h('p', { class: 'hint' }, entry.pilot && `${entry.pilot} · `, `Changed ${dateAndTime(entry.saved)}`),
    ),
    row(
      entry.isPublished && badge('good', 'Published'),
      isOpen && badge('info', 'Current'),
      iconButton('download', `Save ${entry.title} as a zip`, () => saveZip(entry)),
      iconButton('trash', `Delete ${entry.title}`, remove),
      openButton,
    ),
  );
}

/**
 * Gives nothing if the browser has none.
 * @param {App} app
 */
export async function browserStudies(app) {
  const entries = await listStudies();
  if (!entries.length) return undefined;
  return h(
    'section',
    { class: 'stack start-section' },
    h('h2', {}, 'Your studies'),
    h('ul', { class: 'card study-list' }, ...entries.map((entry) => studyRow(app, entry))),
    h('p', { class: 'hint' }, 'Clearing this browser’s data deletes them, so keep a zip of any that you field.'),
  );
}

/** @param {Study} study */
export function folderStudy({ overview }) {
  const isLive = Boolean(overview.live_version);
  const questions = counted(overview.bank_questions + overview.fixed_questions, 'question');
  return h(
    'section',
    { class: 'card study-row' },
    h('span', { class: 'emblem' }, icon('folder')),
    h(
      'div',
      { class: 'grow' },
      h('h2', { class: 'clipped' }, overview.title),
      row(
        badge(isLive ? 'good' : 'neutral', isLive ? 'Live' : 'Not published'),
        h('span', { class: 'hint' }, questions),
      ),
    ),
    row(
      isLive && outsideLink('Take the survey', './?preview'),
      isLive && linkButton('See results', addressOf('results')),
      linkButton('Edit the survey', addressOf('edit'), { kind: 'primary' }),
    ),
  );
}
