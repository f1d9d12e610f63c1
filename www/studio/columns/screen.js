// The Columns screen: what each column of the pilot was taken for, and the cure where that is wrong.

/** @import { Columns } from '../protocol.js' */
/** @import { Study } from '../study/study.js' */
import { addressOf, reopenScreen } from '../frame/route.js';
import { button, chooseFile, dropZone, linkButton } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { counted, whole } from '../ui/format.js';
import { emptyState, notice, page } from '../ui/layout.js';
import { noticeList, warningsOf } from '../ui/notices.js';
import { ColumnList } from './list.js';
import { ROLES } from './words.js';

const TITLE = 'Check the columns';

/** @param {Study} study */
const nextStep = (study) =>
  linkButton('Next: edit', addressOf('edit'), { kind: study.overview.pilot ? 'primary' : undefined, icon: 'forward' });

function explainRoles() {
  const lines = ROLES.map(([, label, meaning]) => h('tr', {}, h('th', { scope: 'row' }, label), h('td', {}, meaning)));
  return dialog({ title: 'What the roles mean', wide: true }, h('table', { class: 'table' }, h('tbody', {}, ...lines)));
}

/** @param {Columns} pilot */
function tally({ columns }) {
  const count = (/** @type {string[]} */ ...roles) => columns.filter(({ role }) => roles.includes(role)).length;
  const doubtful = columns.filter(({ doubt }) => doubt).length;
  /** @type {[number, string, string?][]} */
  const figures = [
    [doubtful, 'to check', doubtful ? 'warn' : 'good'],
    [count('bank', 'always'), 'in the adaptive bank'],
    [count('before', 'covariate', 'after', 'parameter', 'participant_id'), 'known for everyone'],
    [count('left_out'), 'left out'],
  ];
  return figures.map(([number, label, tone]) =>
    h('p', { class: `card column-figure ${tone ?? ''}` }, h('b', {}, whole(number)), ` ${label}`),
  );
}

/**
 * @param {Study} study
 * @param {(files: File[]) => unknown} setPilot
 */
function withNoPilot(study, setPilot) {
  const text = study.overview.learns
    ? 'You do not need one. The survey starts by asking questions at random, and learns which to ask from the answers.'
    : 'You do not need one. Until a model is fitted, each respondent gets a few of the questions at random.';
  const zone = {
    label: 'Add a pilot',
    hint: 'Its headings must be the ids, or the wording, of this survey’s questions.',
  };
  const state = emptyState({ icon: 'columns', title: 'This study has no pilot', text }, nextStep(study));
  return page({ title: TITLE }, h('div', { class: 'card' }, state), dropZone(zone, setPilot));
}

/**
 * @param {Study} study
 * @param {(files: File[]) => unknown} setPilot
 * @param {AbortSignal} signal
 */
async function withPilot(study, setPilot, signal) {
  const read = async () => (await study.call('columns')).reply;
  const pilot = await read();
  const figures = h('div', { class: 'tiles column-figures' }, ...tally(pilot));
  const list = new ColumnList(study, pilot, { onChange: (pilot) => fill(figures, ...tally(pilot)), signal });
  study.on('replaced', async () => list.update(await read()), signal);

  // The list itself shows which orders are still a guess.
  const notes = study.draftNotices.filter(({ subject }) => Object(subject).setting !== 'unconfirmed');
  const summary = h('summary', {}, `${counted(notes.length, 'note')} from reading the file`);
  const size = `${counted(pilot.rows, 'row')} and ${counted(pilot.columns.length, 'column')}`;
  const lead = `${pilot.file} has ${size}. Here is what each was taken for, with the doubtful ones first.`;
  const actions = [
    button('Roles', explainRoles, { kind: 'quiet', icon: 'info' }),
    button('Change pilot', () => chooseFile(setPilot)),
    nextStep(study),
  ];
  return page(
    { title: TITLE, lead, actions },
    figures,
    notes.length > 0 &&
      notice(
        'neutral',
        h('details', { class: 'draft-notes', open: warningsOf(notes).length > 0 }, summary, noticeList(notes)),
      ),
    list.node,
  );
}

/** @type {import('../frame/screen.js').Screen} */
export async function columnsScreen({ study, signal }) {
  /** @param {File[]} files */
  async function setPilot(files) {
    study.draftNotices = (await study.run(`Reading ${files[0].name}`, 'set_pilot', {}, files)).notices;
    if (!signal.aborted) reopenScreen();
  }
  return study.overview.pilot ? withPilot(study, setPilot, signal) : withNoPilot(study, setPilot);
}
