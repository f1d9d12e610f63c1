// Every file that the commands write.

/** @import { DownloadResult } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { button, checkbox, field as labelled } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { sentence } from '../ui/format.js';
import { card, row } from '../ui/layout.js';
import { noticePanel } from '../ui/notices.js';
import { withProgress } from '../ui/progress.js';
import { toast } from '../ui/toast.js';
import { noInterviews } from './records.js';
import { ScopeControls } from './scope.js';

/** @type {{ [extension: string]: string }} */
const FORMATS = { xlsx: 'Excel', csv: 'CSV', sav: 'SPSS', html: 'Web page' };
const REPORT = 'report.html';
/** The usual number in the literature. */
const USUAL_IMPUTATIONS = 20;

/** @type {{ [group: string]: { [file: string]: [title: string, text: string] } }} */
const CATALOGUE = {
  'For a client': {
    'tables.xlsx': ['Banner tables', 'Every question by your subgroups, with bases and tests of difference.'],
    [REPORT]: ['Report', 'One page of charts, fieldwork, quality and method. It prints.'],
  },
  Estimates: {
    'shares.csv': ['Answer shares', 'Each answer’s share, with its interval.'],
    'toplines.csv': ['Means', 'Each question’s and scale’s mean, with its interval.'],
    'differences.csv': ['Differences between groups', 'Choose a variable to split by first.'],
  },
  Data: {
    'wide.csv': [
      'Interviews',
      'A row for each person. Take means and shares from the estimates, since averages of predictions are biased.',
    ],
    'long.csv': ['One row an answer', 'With each prediction’s standard deviation.'],
    'imputations.csv': ['Multiple imputations', 'Completed tables, for correlations and regressions.'],
    'codebook.csv': ['Codebook', 'What each column and code means.'],
    'suspects.csv': ['Suspect interviews', 'With the reason for each.'],
  },
  Crowd: {
    'crowd.csv': ['Crowd ranking', 'Each item’s mean rating and rank.'],
    'crowd-earlier.csv': ['Ranking on earlier scales', 'If the rating scale was changed in the field.'],
    'crowd-answers.csv': ['Crowd answers', 'Every suggestion, and what it counts towards.'],
    'crowd-predicted.csv': ['Predicted crowd ratings', 'Once the model has been refitted on the interviews.'],
  },
};

/** @param {Field} field */
export function downloadsPart(field) {
  const { study, scope } = field;
  /** @type {Omit<DownloadResult, 'name'>} */
  const options = {};
  const said = h('div');
  const imputations = h('input', { type: 'number', min: 1, max: 1000, required: true, value: USUAL_IMPUTATIONS });

  /** @param {string} name */
  async function download(name) {
    const isImputed = name.startsWith('imputations');
    if (isImputed && !imputations.reportValidity()) return;
    const request = { name, scope, ...options, ...(isImputed && { imputations: imputations.valueAsNumber }) };
    const outcome = await study.run(`Making ${name}`, 'download', request);
    fill(said, noticePanel(outcome.notices, `Notes on ${name}`));
    if (outcome.notices.some(({ level }) => level === 'warning'))
      toast(`Saved ${name}, with a warning.`, {
        tone: 'warn',
        action: { label: 'Show', run: () => said.scrollIntoView() },
      });
  }

  async function showReport() {
    const outcome = await withProgress('Making the report', (call) =>
      study.call('download', { name: REPORT, scope }, call),
    );
    const srcdoc = await outcome.download?.text();
    await dialog(
      { title: 'Report', wide: true },
      h('iframe', { class: 'report', title: 'The results report', sandbox: '', srcdoc }),
    );
  }

  /** @type {(file: string, words: [string, string]) => HTMLElement} */
  const entry = (file, [title, text]) => {
    const [stem, own] = file.split('.');
    const buttons = (own === 'csv' ? ['xlsx', 'csv', 'sav'] : [own]).map((extension) => {
      const node = button(FORMATS[extension], () => download(`${stem}.${extension}`), {
        icon: 'download',
        kind: own === 'xlsx' ? 'primary' : undefined,
      });
      node.ariaLabel = `${title} (${FORMATS[extension]})`;
      return node;
    });
    const show = file === REPORT && button('Show the report', showReport, { icon: 'eye' });
    const words = h('div', {}, h('h3', {}, title), h('p', { class: 'hint' }, text));
    return h('div', { class: 'download' }, words, row(show, ...buttons));
  };

  const settings = h(
    'div',
    { class: 'tiles download-settings' },
    checkbox(
      'Answers only',
      false,
      (isOn) => (options.answers_only = isOn),
      'Leaves predictions out of the interviews.',
    ),
    checkbox(
      'Predict with the newest model',
      false,
      (isOn) => (options.newest_model = isOn),
      'The first respondents gain from it too.',
    ),
    labelled('Imputed tables', imputations),
  );
  const ofShares = checkbox(
    'Differences between shares',
    false,
    (isOn) => (options.shares = isOn),
    'Otherwise they are between means.',
  );
  const offered = field.fieldwork.downloads;
  const known = Object.values(CATALOGUE).flatMap(Object.keys);
  const others = offered
    .filter(({ name }) => !known.includes(name))
    .map(({ name, description }) => entry(name, [name, sentence(description)]));
  const cards = Object.entries(CATALOGUE).map(([title, files]) => {
    const entries = Object.entries(files).filter(([file]) => offered.some(({ name }) => name === file));
    const extras = { Data: [...others, settings], Estimates: [ofShares] }[title] ?? [];
    return entries.length > 0 && card(title, ...entries.map(([file, words]) => entry(file, words)), ...extras);
  });
  const files = h(
    'div',
    { class: 'stack' },
    new ScopeControls(field, () => {}, { isBanner: true }).node,
    said,
    ...cards,
  );
  const empty = h('div');
  const draw = () => {
    files.hidden = !field.fieldwork.interviews;
    fill(
      empty,
      files.hidden &&
        noInterviews(field, 'Banner tables, a report, estimates and the data for Excel, SPSS or R are made here.'),
    );
  };
  field.onChange(draw);
  draw();
  return [empty, files];
}
