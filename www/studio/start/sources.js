// The dialogs that ask what a study starts from.

/** @import { Start } from '../protocol.js' */
import { field, select } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { h, newId } from '../ui/dom.js';

/** @type {{ name: NonNullable<Start['template']>, label: string, hint: string }[]} */
const TEMPLATES = [
  { name: 'opinions', label: 'Opinion poll', hint: 'Thirty questions on local issues, with a welcome and consent.' },
  { name: 'issues', label: 'What matters most?', hint: 'Respondents name an issue, and rate those of others.' },
  { name: 'blank', label: 'Short staff survey', hint: 'Six statements to replace with your own.' },
];

const SCALES = {
  agreement: ['Strongly disagree', 'Disagree', 'Neither agree nor disagree', 'Agree', 'Strongly agree'],
  frequency: ['Never', 'Rarely', 'Sometimes', 'Often', 'Always'],
  satisfaction: ['Very dissatisfied', 'Dissatisfied', 'Neither', 'Satisfied', 'Very satisfied'],
  binary: ['No', 'Yes'],
};

const SAMPLE_QUESTIONS = `Buses should be free.
Parking should cost more.
How do you get to work?
- On foot
- By bus
- By car`;

/** Closing the dialog does not lose it. */
let pasted = '';

/** @typedef {(start: Start) => Promise<unknown>} Begin */

/** @param {Begin} begin */
export function askTemplate(begin) {
  const group = newId();
  let chosen = TEMPLATES[0].name;
  const options = TEMPLATES.map(({ name, label, hint }) =>
    h(
      'label',
      { class: 'check choice' },
      h('input', { type: 'radio', name: group, checked: name === chosen, onchange: () => (chosen = name) }),
      h('span', {}, h('b', {}, label), h('span', { class: 'hint' }, hint)),
    ),
  );
  const onAccept = () => begin({ from: 'template', template: chosen });
  const list = h('div', { class: 'stack choices', role: 'radiogroup', 'aria-label': 'Template' }, ...options);
  return dialog({ title: 'Choose a template', accept: 'Create the study', onAccept }, list);
}

/** @param {Begin} begin */
export function askQuestions(begin) {
  const text = h('textarea', { rows: 10, required: true, placeholder: SAMPLE_QUESTIONS }, pasted);
  text.oninput = () => (pasted = text.value);
  const title = h('input', { placeholder: 'Survey' });
  const scales = Object.entries(SCALES);
  const scale = select(
    scales.map(([name, labels]) => [name, `${labels[0]} to ${labels.at(-1)}`]),
    'agreement',
  );
  const onAccept = () =>
    begin({
      from: 'questions',
      text: text.value,
      title: title.value.trim() || undefined,
      labels: scales[scale.selectedIndex][1],
    });
  return dialog(
    { title: 'Paste your questions', accept: 'Create the study', wide: true, onAccept },
    field('Questions', text, 'One on a line. Put any options under their question, each after a dash.'),
    h('div', { class: 'tiles' }, field('Title', title), field('Scale for questions with no options', scale)),
  );
}

/**
 * Puts the pilot before its dictionary. Gives nothing if the researcher cancels.
 * @param {File[]} files One or two.
 */
export async function pilotFirst(files) {
  if (files.length === 1) return files;
  const [larger, smaller] = files.toSorted((a, b) => b.size - a.size);
  const definition = files.find((file) => /\.qsf$/i.test(file.name));
  if (definition) return [definition === larger ? smaller : larger, definition];
  const pilot = select(
    [
      ['larger', larger.name],
      ['smaller', smaller.name],
    ],
    'larger',
  );
  const isAccepted = await dialog(
    { title: 'Which file holds the answers?', accept: 'Create the study' },
    field('The pilot', pilot, 'The other file gives the wording and the labels.'),
  );
  if (!isAccepted) return undefined;
  return pilot.value === 'larger' ? [larger, smaller] : [smaller, larger];
}
