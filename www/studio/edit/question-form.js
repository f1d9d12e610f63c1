// Every setting of one question.

/** @import { Path } from '../protocol.js' */
/** @import { Block, PlacedEntry } from './document.js' */
/** @import { Form } from './form.js' */
/** @import { TypeName } from './types.js' */
import { fileInput } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { row } from '../ui/layout.js';
import { answerFields, idField, optOutFields, rowFields, specialAnswerFields } from './answer-fields.js';
import { conditionField, subjectsOf } from './condition-fields.js';
import { BLOCKS, answerable, choicesOf, entriesOf, listOf, setting } from './document.js';
import { abreast, formHead, section } from './form.js';
import { BLOCK_NAMES, TYPES, retyping, typeOf, typesFor } from './types.js';

/**
 * @typedef {object} QuestionActions
 * @property {(to: Path) => void} move
 * @property {() => void} duplicate
 * @property {() => void} remove
 */

/**
 * @param {Form} form
 * @param {Path} path
 */
function pictureFields(form, path) {
  const image = [...path, 'image'];
  /** @param {File[]} files */
  const upload = async ([file]) => {
    const { study } = form.draft;
    const name = file.name.replace(/[^\p{L}\p{N}._-]+/gu, '-').replace(/^\.+/, '');
    const isTaken = (/** @type {string} */ src) => study.overview.files.some((other) => other.path === src);
    let src = `images/${name}`;
    for (let copy = 2; isTaken(src); copy++) src = `images/${copy}-${name}`;
    const entry = form.draft.get(path);
    await study.call('write_file', { path: src }, { uploads: [file] });
    // The question may have moved while the file was stored.
    const place = entriesOf(form.survey).find((other) => other.entry === entry)?.path;
    if (place) form.restructure([setting([...place, 'image'], { src, alt: '' })], [...place, 'image', 'alt']);
  };
  if (!form.draft.get(image)) {
    const input = fileInput({ label: 'Add a picture', accept: 'image/*' }, upload);
    return [row(h('label', { class: 'button file-button' }, 'Add a picture', input))];
  }
  return [
    form.name('Picture', [...image, 'src'], { required: true, hint: 'A file of the study, or a web address.' }),
    form.words('What it shows', [...image, 'alt'], { required: true, hint: 'For those who cannot see it.' }),
    row(form.button('Remove the picture', () => form.restructure([setting(image, undefined)]))),
  ];
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {TypeName} type
 */
function numberFields(form, path, type) {
  // A slider's ends are part of what its answers mean.
  const whenDone = type === 'slider' && form.draft.isFielded;
  /** @type {(label: string, end: number) => HTMLElement} */
  const endLabel = (label, end) => {
    /** @param {any} text */
    const edits = (text) => {
      const labels = (form.draft.get([...path, 'labels']) ?? ['', '']).with(end, text ?? '');
      return [setting([...path, 'labels'], labels.some(Boolean) ? labels : undefined)];
    };
    return form.words(label, [...path, 'labels', end], { edits, whenDone });
  };
  return [
    abreast(
      form.number('Lowest', [...path, 'min'], { whenDone }),
      form.number('Highest', [...path, 'max'], { whenDone }),
      form.number('Step', [...path, 'step'], { placeholder: 'Any' }),
    ),
    type === 'slider' && abreast(endLabel('Label at the low end', 0), endLabel('Label at the high end', 1)),
  ];
}

/**
 * @param {Form} form
 * @param {PlacedEntry} placed
 * @param {string[]} keys Those that its type takes.
 */
function logicFields(form, { entry, block, index, path }, keys) {
  const { survey } = form;
  const entries = entriesOf(survey);
  const earlier = entries
    .slice(
      0,
      entries.findIndex((other) => other.entry === entry),
    )
    .toReversed();
  // A follow-up's parent may stand anywhere in the bank.
  const laterInBank =
    block === 'question' ? entries.filter((other) => other.block === block && other.index > index) : [];
  const subjects = subjectsOf(survey, answerable([...earlier, ...laterInBank]));
  const showIf = conditionField(form, [...path, 'show_if'], subjects, { label: 'Ask only if', add: 'Ask only if…' });
  if (block === 'question') {
    const hint = 'Otherwise it is asked when it tells most, or as a random check.';
    return [form.flag('Ask everyone', [...path, 'always'], { hint }), showIf];
  }

  const [self] = subjectsOf(survey, answerable([{ entry, block, index, path }]));
  const mayScreenOut = keys.includes('screen_out_if');
  const isSelfNamed = form.draft.get([...path, 'screen_out_if', 'question']) === entry.id;
  const ownFirst = mayScreenOut
    ? [{ ...self, names: isSelfNamed ? self.names : {}, label: 'This answer' }, ...subjects]
    : [];
  const words = { label: 'End the interview if', add: 'End the interview if…' };
  return [
    (index > 0 || entry.same_screen) &&
      form.flag('On the same screen as the question before', [...path, 'same_screen']),
    showIf,
    mayScreenOut && conditionField(form, [...path, 'screen_out_if'], ownFirst, words),
  ];
}

/**
 * @param {Form} form
 * @param {PlacedEntry} placed
 */
function attentionField(form, { entry, path }) {
  const expect = [...path, 'expect'];
  const choices = choicesOf(form.survey, entry);
  const hint = 'Those who answer otherwise are listed as suspects.';
  if (!choices.length) return form.number('Attention check: the right answer', expect, { hint });
  /** @type {[string, string][]} */
  const options = choices.map(({ code, label }) => [String(code), label]);
  const edits = (/** @type {string} */ code) => [setting(expect, code ? Number(code) : undefined)];
  return form.choice('Attention check: the right answer', expect, [['', 'Not a check'], ...options], { hint, edits });
}

/**
 * @param {Form} form
 * @param {PlacedEntry} placed
 * @param {string[]} keys
 */
function analysisFields(form, placed, keys) {
  const { entry, block, path } = placed;
  const isInBank = block === 'question';
  const isInPilot = form.draft.hasPilot && keys.includes('column') && !entry.columns;
  return [
    idField(form, 'Id in tables and records', path),
    ...listOf(entry.rows).map((_, place) => idField(form, `Id of row ${place + 1}`, [...path, 'rows', place])),
    isInPilot && form.name('Column in the pilot', [...path, 'column'], { placeholder: entry.id }),
    !isInBank && keys.includes('expect') && attentionField(form, placed),
    abreast(
      isInBank && form.name('Topic', [...path, 'topic']),
      isInBank && form.number('Importance', [...path, 'importance'], { placeholder: '1' }),
      form.number('Seconds to answer', [...path, 'seconds'], { placeholder: 'Estimated' }),
    ),
  ];
}

/**
 * @param {Form} form
 * @param {PlacedEntry} placed
 * @param {QuestionActions} actions
 */
export function questionForm(form, placed, actions) {
  const { survey } = form;
  const { entry, block, index, path } = placed;
  const type = typeOf(survey, entry);
  const { keys } = TYPES[type];
  const count = listOf(survey[block]).length;
  const head = formHead(
    `Question ${index + 1} of ${count}`,
    '',
    form.iconButton('up', 'Move the question up', index > 0 && (() => actions.move([block, index - 1]))),
    form.iconButton('down', 'Move the question down', index < count - 1 && (() => actions.move([block, index + 1]))),
    form.iconButton('copy', 'Duplicate the question', actions.duplicate),
    form.iconButton('trash', 'Delete the question', actions.remove),
  );
  const typeField = form.choice(
    'Type',
    [...path, 'type'],
    typesFor(block).map((name) => [name, TYPES[name].label]),
    { chosen: type, edits: (chosen) => retyping(survey, path, chosen) },
  );
  const blockField = blockSelect(form, placed, type, actions);
  const hasAnswers = keys.includes('labels');
  return [
    head,
    form.group(path),
    form.words(type === 'info' ? 'Text' : 'Question', [...path, 'text'], { multiline: true, required: true }),
    abreast(typeField, blockField),
    type === 'grid' && section('Rows', rowFields(form, path)),
    hasAnswers && section('Answers', ...answerFields(form, path)),
    keys.includes('min') && section('Range', ...numberFields(form, path, type)),
    type === 'text' && form.number('Most characters', [...path, 'max_length'], { placeholder: '2000' }),
    type !== 'info' &&
      section(
        'If they have no answer',
        h(
          'div',
          {},
          form.flag('Require an answer', [...path, 'required']),
          form.flag('Offer “Don’t know”', [...path, 'dont_know']),
        ),
        optOutFields(form, path),
      ),
    section('Logic', ...logicFields(form, placed, keys)),
    form.fold(
      'Hint and picture',
      form.words('Hint', [...path, 'hint'], {
        hint: 'Smaller text under the question. In either, {id} stands for an earlier answer.',
      }),
      ...pictureFields(form, path),
    ),
    hasAnswers && form.fold('Shuffling, “Other” and nets', ...specialAnswerFields(form, path)),
    form.fold('Id and analysis', ...analysisFields(form, placed, keys)),
  ];
}

/**
 * @param {Form} form
 * @param {PlacedEntry} placed
 * @param {TypeName} type
 * @param {QuestionActions} actions
 */
function blockSelect(form, { block, path }, type, actions) {
  const blocks = BLOCKS.filter((other) => other === block || typesFor(other).includes(type));
  const options = blocks.map((other) => h('option', { value: other, selected: other === block }, BLOCK_NAMES[other]));
  /** @param {{ target: { value: Block } }} event */
  const onchange = ({ target: { value } }) => actions.move([value, listOf(form.survey[value]).length]);
  return form.labelled('Asked in', [...path, 'block'], h('select', { 'data-key': 'block', onchange }, ...options));
}
