// The first screen. It needs no study, and shows before the core has loaded.

/** @import { App } from '../frame/app.js' */
/** @import { IconName } from '../ui/icons.js' */
/** @import { Notice, Overview, Start } from '../protocol.js' */
import { chooseFile, dropZone } from '../ui/controls.js';
import { confirm, dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { notice, page } from '../ui/layout.js';
import { noticeList, warningsOf } from '../ui/notices.js';
import { withProgress } from '../ui/progress.js';
import { isCancelled } from '../ui/cancelled.js';
import { askQuestions, askTemplate, pilotFirst } from './sources.js';
import { browserStudies, folderStudy, requireSaved } from './studies.js';

const HEAD = {
  title: 'Make a long survey short',
  lead: 'askfew learns how answers hang together, asks each person only a few questions, and gives you numbers to publish.',
};
const PILOT_ZONE = {
  label: 'Drop a pilot here, or choose a file',
  hint: 'Answers to the full questionnaire, as exported: CSV, Excel, SPSS or Stata. An earlier wave will do.',
  multiple: true,
};

/**
 * Makes a study and opens it. If that fails, the open study stays as it was.
 * @param {App} app
 * @param {Start} start
 * @param {File[]} [uploads]
 */
async function begin(app, start, uploads) {
  requireSaved(app);
  const replaced = app.place.kind === 'server' ? app.study : undefined;
  if (replaced) {
    const text = 'This folder holds one study. To keep the present one, cancel and choose Save as zip first.';
    const title = `Replace “${replaced.overview.title}”?`;
    if (!(await confirm({ title, text, accept: 'Replace it', danger: true })))
      throw new DOMException('Cancelled', 'AbortError');
  }
  const request = { ...start, replace: Boolean(replaced) };
  const label = uploads ? `Reading ${uploads[0].name}` : 'Making the study';
  const { reply, notices } = await withProgress(label, (options) => app.place.start(request, { ...options, uploads }));
  const { pilot, versions } = /** @type {Overview} */ (reply);
  const checksColumns = start.from === 'file' && pilot && !versions.length;
  await app.reopen(checksColumns ? 'columns' : 'edit', checksColumns ? notices : []);
  if (!checksColumns) showWarnings(notices);
}

/** @param {Notice[]} notices */
function showWarnings(notices) {
  const warnings = warningsOf(notices);
  if (warnings.length) dialog({ title: 'Check these before you publish', wide: true }, noticeList(warnings));
}

/**
 * @param {IconName} name
 * @param {string} title
 * @param {string} text
 * @param {() => unknown} onclick
 */
const tile = (name, title, text, onclick) =>
  h('button', { class: 'card tile', onclick }, icon(name), h('b', {}, title), h('span', { class: 'hint' }, text));

/** @param {App} app */
function newStudy(app) {
  const fault = h('div', { hidden: true });
  let isBusy = false;

  /**
   * @param {Start} start
   * @param {File[]} [files]
   */
  async function attempt(start, files) {
    if (isBusy) return;
    isBusy = true;
    fault.hidden = true;
    try {
      if (files && files.length > 2) throw new Error('Choose one file, or a pilot together with its dictionary.');
      const uploads = files && (await pilotFirst(files));
      if (uploads || !files) await begin(app, start, uploads);
    } catch (error) {
      if (isCancelled(error)) return;
      const outcome = app.study ? 'No study was made, and the open one is as it was.' : 'No study was made.';
      fill(fault, notice('bad', h('p', {}, h('b', {}, outcome), '\n', messageOf(error)))).hidden = false;
      fault.scrollIntoView({ block: 'nearest' });
    } finally {
      isBusy = false;
    }
  }

  const fromFiles = (/** @type {File[]} */ files) => attempt({ from: 'file' }, files);
  const fromDialog = (/** @type {Start} */ start) => begin(app, start);
  return [
    dropZone(PILOT_ZONE, fromFiles),
    fault,
    h(
      'section',
      { class: 'stack start-section' },
      h('h2', {}, 'Or start another way'),
      h(
        'div',
        { class: 'tiles start-tiles' },
        tile('play', 'Try the example', 'A town poll with its pilot, ready to take.', () =>
          attempt({ from: 'example' }),
        ),
        tile('list', 'Paste questions', 'From any document. No pilot needed.', () => askQuestions(fromDialog)),
        tile('template', 'Use a template', 'A working survey to make your own.', () => askTemplate(fromDialog)),
        tile('file', 'Import a form', 'A Qualtrics .qsf file or an XLSForm.', () => chooseFile(fromFiles)),
        tile('folder', 'Open a saved study', 'A zip of a study’s folder.', () => chooseFile(fromFiles, '.zip')),
      ),
    ),
  ];
}

/** @param {App} app */
export async function startScreen(app) {
  const existing =
    app.place.kind === 'browser'
      ? await browserStudies(app).catch((error) => notice('bad', messageOf(error)))
      : app.study && folderStudy(app.study);
  const parts = app.place.kind === 'browser' ? [...newStudy(app), existing] : [existing, ...newStudy(app)];
  const screen = page(HEAD, ...parts);
  screen.classList.add('start');
  return screen;
}
