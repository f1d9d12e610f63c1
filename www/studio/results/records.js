// Bringing interviews in from files.

/** @import { AddRecords } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { isKind } from '../backend/backend.js';
import { addressOf } from '../frame/route.js';
import { button, dropZone, field as labelled, iconButton, linkButton, select } from '../ui/controls.js';
import { confirm, dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { replaceIfChanged } from '../ui/figures.js';
import { counted, messageOf, sentence } from '../ui/format.js';
import { card, emptyState } from '../ui/layout.js';
import { noticePanel } from '../ui/notices.js';
import { toast } from '../ui/toast.js';

const FOLDER = 'records/';

/**
 * Asks what a table with no records in it joins on.
 * @param {Field} field
 * @param {unknown} error
 * @returns {Promise<AddRecords | undefined>}
 */
async function askForKey({ fieldwork }, error) {
  const names = fieldwork.variables
    .filter(({ source }) => source === 'parameter' || source === 'question')
    .map(({ name }) => name);
  const key = select(
    ['interview_id', ...names].map((name) => [name, name]),
    'interview_id',
  );
  const column = h('input', { placeholder: 'The same name' });
  const isAccepted = await dialog(
    { title: 'Join this table to the interviews?', accept: 'Join' },
    h('p', { class: 'muted' }, sentence(messageOf(error))),
    labelled('Match on', key),
    labelled('Its column in the table', column),
  );
  return isAccepted ? { key: key.value, key_column: column.value.trim() || undefined } : undefined;
}

/**
 * @param {Field} field
 * @param {File[]} files
 */
async function addRecords(field, files) {
  const add = (/** @type {AddRecords} */ request) =>
    field.study.run('Reading the records', 'add_records', request, files);
  const outcome = await add({}).catch(async (error) => {
    if (!isKind(error, 'NoKey')) throw error;
    const request = await askForKey(field, error);
    return request && add(request);
  });
  if (!outcome) return [];
  const { records, joined_values } = outcome.reply;
  const said = [
    (records > 0 || !joined_values) && `Read ${counted(records, 'record')}.`,
    joined_values > 0 && `Joined ${counted(joined_values, 'value')}.`,
  ];
  toast(said.filter(Boolean).join(' '));
  await field.refresh();
  return outcome.notices;
}

/** @param {Field} field */
function fileList(field) {
  const { study } = field;
  const rows = study.overview.files
    .filter(({ path }) => path.startsWith(FOLDER))
    .map(({ path }) => {
      const name = path.slice(FOLDER.length);
      const remove = async () => {
        const text = 'Its interviews leave the results. Your own copy of the file is not touched.';
        if (await confirm({ title: `Remove ${name}?`, text, accept: 'Remove', danger: true }))
          await study.call('remove_file', { path });
      };
      return h(
        'li',
        { class: 'row' },
        h('span', { class: 'grow clipped' }, name),
        iconButton('trash', `Remove ${name}`, remove),
      );
    });
  return (
    rows.length > 0 &&
    h(
      'details',
      {},
      h('summary', {}, `${counted(rows.length, 'file')} in this study`),
      h('ul', { class: 'record-files' }, ...rows),
    )
  );
}

/** @param {Field} field */
export function recordsCard(field) {
  const said = h('div');
  const files = h('div');
  const hint =
    'From your endpoint, a kiosk or Qualtrics. A table of weights or other variables is joined. Adding a record twice does no harm.';
  const onFiles = async (/** @type {File[]} */ chosen) =>
    fill(said, noticePanel(await addRecords(field, chosen), 'What was read'));
  let listed = '';
  const list = () => {
    const paths = String(field.study.overview.files.map(({ path }) => path));
    if (paths !== listed) replaceIfChanged(files, fileList(field));
    listed = paths;
  };
  field.onReading(list);
  list();
  return card('Add records', dropZone({ label: 'Drop records here', hint, multiple: true }, onFiles), said, files);
}

/**
 * @param {Field} field
 * @param {string} text What will be here.
 */
export function noInterviews(field, text) {
  const { study } = field;
  const isPublished = field.isCollecting || (!study.overview.has_collector && study.overview.versions.length > 0);
  const rehearse = async () => {
    await study.run('Playing the pilot', 'rehearse');
    await field.refresh();
  };
  const mayRehearse = study.overview.pilot && study.overview.model !== 'stale';
  const state = emptyState(
    { icon: 'chart', title: 'Nobody has answered yet', text },
    !isPublished && linkButton('Publish the survey', addressOf('publish'), { kind: 'primary' }),
    mayRehearse && button('Rehearse with the pilot', rehearse, { icon: 'play' }),
  );
  return h('div', { class: 'card' }, state);
}
