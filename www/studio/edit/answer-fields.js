// The fields for a question's answers, its grid rows, and its ways to opt out.

/** @import { Edit, Path } from '../protocol.js' */
/** @import { Form } from './form.js' */
import { field } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { h } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { notice, row } from '../ui/layout.js';
import { toast } from '../ui/toast.js';
import { SHARED_KEYS, detaching, holderOfAnswers, rearranging, recoding } from './answers.js';
import { relabelling, targetsOf, usersOf } from './answers.js';
import { codeTicks } from './condition-fields.js';
import { appending, choicesOf, inherited, listOf, setting, tableOf, unlessEmpty } from './document.js';
import { linesOf } from './form.js';
import { forgetting, renaming } from './references.js';
import { TYPES, USUAL_SCALES, newRow, typeOf } from './types.js';

/** The settings that name answers by their codes, and so mean nothing among other answers. */
const CODE_KEYS = ['anchored', 'other', 'exclusive', 'expect', 'columns'];

/**
 * A list of inputs, each with buttons to move and remove it.
 * @param {Form} form
 * @param {{ noun: string, lead?: HTMLElement, input: HTMLElement }[]} items `noun` is as in "answer 2".
 * @param {{ move?: (from: number, to: number) => Edit[], remove: (place: number) => Edit[], addKey: string }} actions
 */
function listRows(form, items, { move, remove, addKey }) {
  const rows = items.map(({ noun, lead, input }, place) => {
    input.ariaLabel = noun[0].toUpperCase() + noun.slice(1);
    /** @type {(direction: 'up' | 'down', to: number) => HTMLElement | undefined} */
    const mover = (direction, to) => {
      const action = () => form.restructure(move?.(place, to) ?? [], `Move ${items[to].noun} ${direction}`);
      return move && form.iconButton(direction, `Move ${noun} ${direction}`, to in items && action);
    };
    const remover = form.iconButton('close', `Remove ${noun}`, () => form.restructure(remove(place), addKey));
    return h('li', {}, lead, input, mover('up', place - 1), mover('down', place + 1), remover);
  });
  return rows.length > 0 && h('ul', { class: 'edit-list' }, ...rows);
}

/**
 * @param {Form} form
 * @param {Path} path
 */
function sourceField(form, path) {
  const { survey } = form;
  const entry = form.draft.get(path);
  const sets = Object.keys(tableOf(survey.options));
  /** @type {[string, string][]} */
  const sources = [['', 'Its own answers']];
  for (const name of sets) sources.push([`set:${name}`, `Shared: ${name}`]);
  for (const name of Object.keys(USUAL_SCALES)) sources.push([`usual:${name}`, `Replace with: ${name}`]);
  /** @param {string} source */
  const edits = (source) => {
    if (!source) return detaching(survey, path);
    const name = source.slice(source.indexOf(':') + 1);
    const kept = ['opt_outs', 'opt_out_codes', 'missing'];
    const stale = [...SHARED_KEYS, ...CODE_KEYS, 'options'].filter((key) => key in entry && !kept.includes(key));
    const fresh = source.startsWith('set:')
      ? setting([...path, 'options'], name)
      : setting([...path, 'labels'], USUAL_SCALES[name]);
    return [...stale.map((key) => setting([...path, key], undefined)), fresh];
  };
  return form.choice('Source', [...path, 'options'], sources, {
    chosen: entry.options && !entry.labels ? `set:${entry.options}` : '',
    edits,
  });
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Path} holder
 */
function sharingNote(form, path, holder) {
  const count = usersOf(form.survey, holder).length;
  const detach = () => form.restructure(detaching(form.survey, path), [...path, 'labels', 0]);
  const text = `${counted(count, 'question')} share these answers, so a change here changes them all.`;
  return count > 1 && notice('info', h('p', {}, text), row(form.button('Edit for this question only', detach)));
}

/**
 * @param {Form} form
 * @param {Path} holder
 */
function orderNote(form, holder) {
  const path = [...holder, 'unconfirmed'];
  const confirm = form.button('The order is right', () => form.restructure([setting(path, undefined)]));
  return form.draft.get(path) && notice('warn', h('p', {}, 'The order of these answers is a guess.'), row(confirm));
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {number} place
 */
function codeInput(form, path, place) {
  const codes = () => choicesOf(form.survey, form.draft.get(path)).map(({ code }) => code);
  /** @param {number} code */
  const edits = (code) => {
    const isFree = Number.isFinite(code) && !codes().toSpliced(place, 1).includes(code);
    if (!isFree) toast('Each answer needs a number of its own as its code.', { tone: 'warn' });
    form.draft.pinLabels(path);
    return isFree ? recoding(form.survey, path, { place, code }, form.draft.hasPilot) : [];
  };
  const parse = (/** @type {string} */ typed) => (typed.trim() ? Number(typed) : NaN);
  const input = form.input([...path, 'codes', place], String(codes()[place]), parse, {
    whenDone: true,
    redraws: true,
    edits,
  });
  input.className = 'edit-code';
  input.ariaLabel = `Code ${place + 1}`;
  input.title = 'The code that is stored';
  return input;
}

/**
 * The answers of a question, or the crowd's rating scale.
 * @param {Form} form
 * @param {Path} path
 */
export function answerFields(form, path) {
  const { survey, draft } = form;
  const holder = holderOfAnswers(survey, path);
  const choices = choicesOf(survey, draft.get(path));
  const places = choices.map((_, place) => place);
  /** @param {(number | { label: string })[]} order */
  const arranged = (order) => {
    draft.pinLabels(path);
    return rearranging(survey, path, order, draft.hasPilot);
  };
  const add = (/** @type {string[]} */ labels) =>
    form.restructure(arranged([...places, ...labels.map((label) => ({ label }))]), [
      ...holder,
      'labels',
      places.length,
    ]);
  const paste = async () => {
    const list = h('textarea', { rows: 10, dir: 'auto' });
    const isAccepted = await dialog(
      { title: 'Paste answers', accept: 'Add them' },
      field('One answer on each line', list),
    );
    if (isAccepted && linesOf(list.value).length) add(linesOf(list.value));
  };

  const items = choices.map(({ code }, place) => ({
    noun: `answer ${place + 1}`,
    lead: codeInput(form, path, place),
    input: form.wordsInput([...holder, 'labels', place], {
      required: true,
      placeholder: String(code),
      // Each letter of a new label would count as a change of meaning, and could be another target's name.
      whenDone: draft.isFielded || targetsOf(survey, holder).length > 0 || !draft.get([...holder, 'labels']),
      edits: (label) => {
        draft.pinLabels(path);
        return relabelling(survey, holder, place, label);
      },
    }),
  }));
  const list = listRows(form, items, {
    move: (from, to) => arranged(places.toSpliced(from, 1).toSpliced(to, 0, from)),
    remove: (place) => arranged(places.toSpliced(place, 1)),
    addKey: 'Add an answer',
  });
  // Turned round, a 10 would be stored and averaged as a 1.
  const isNumbered = 2 * choices.filter(({ code, label }) => label === String(code)).length > choices.length;
  const buttons = row(
    form.button('Add an answer', () => add([`Option ${places.length + 1}`]), { icon: 'plus' }),
    form.button('Paste a list', paste, { kind: 'quiet' }),
    !isNumbered && form.button('Reverse', () => form.restructure(arranged(places.toReversed())), { kind: 'quiet' }),
  );
  const faultPaths = ['labels', 'codes', 'formerly', 'pilot_codes', 'columns'].map((key) => [...path, key]);
  return [
    path[0] !== 'crowd' && sourceField(form, path),
    sharingNote(form, path, holder),
    orderNote(form, holder),
    form.group(holder === path ? faultPaths : [...faultPaths, holder], list, buttons),
  ];
}

/**
 * What sets some answers apart: a box to type in, standing alone, a fixed place, or a net.
 * @param {Form} form
 * @param {Path} path
 */
export function specialAnswerFields(form, path) {
  const entry = form.draft.get(path);
  const { keys } = TYPES[typeOf(form.survey, entry)];
  const choices = choicesOf(form.survey, entry);
  /** @type {(key: string, label: string) => HTMLElement | false} */
  const ticks = (key, label) =>
    keys.includes(key) &&
    form.group([...path, key], h('h4', {}, label), codeTicks(form, [...path, key], choices, label, true));
  return [
    form.flag('Shuffle the answers for each respondent', [...path, 'shuffle']),
    entry.shuffle && ticks('anchored', 'Keep their place'),
    ticks('other', 'Come with a box to type in'),
    ticks('exclusive', 'Cannot be ticked with another'),
    keys.includes('nets') && netFields(form, path, choices),
  ];
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {{ code: number, label: string }[]} choices
 */
function netFields(form, path, choices) {
  const holder = form.draft.get([...path, 'nets']) ? path : holderOfAnswers(form.survey, path);
  const nets = [...holder, 'nets'];
  const rows = Object.keys(tableOf(form.draft.get(nets))).map((name) => {
    const remove = () => form.restructure([setting([...nets, name], undefined)], 'Add a net');
    const head = h(
      'div',
      { class: 'row spread' },
      h('b', {}, name),
      form.iconButton('close', `Remove ${name}`, remove),
    );
    return h('div', { class: 'edit-test' }, head, codeTicks(form, [...nets, name], choices, name));
  });
  const add = async () => {
    const name = h('input', { required: true, pattern: '.*\\S.*', placeholder: 'Agree' });
    if (!(await dialog({ title: 'Add a net', accept: 'Add' }, field('Name', name)))) return;
    const codes = choices.slice(-2).map(({ code }) => code);
    form.restructure([setting([...nets, name.value.trim()], codes)]);
  };
  const hint = h('p', { class: 'hint' }, 'A net counts several answers as one in the results.');
  const addButton = row(form.button('Add a net', add, { icon: 'plus' }));
  return form.group([nets, [...path, 'nets']], h('h4', {}, 'Nets'), hint, ...rows, addButton);
}

/**
 * An id, which is changed wherever the survey names it.
 * @param {Form} form
 * @param {string} label
 * @param {Path} path Of the question or row.
 */
export function idField(form, label, path) {
  /** @param {string} id */
  const edits = (id) => {
    const { id: old, column, columns, type } = form.draft.get(path);
    // The pilot's column is found by the id, unless it is named.
    const needsColumn = form.draft.hasPilot && !column && !columns && type !== 'grid' && type !== 'info';
    const pinning = needsColumn ? [setting([...path, 'column'], old)] : [];
    return [...pinning, ...(id && old ? renaming(form.survey, old, id) : []), setting([...path, 'id'], id)];
  };
  const hint = form.draft.isFielded ? 'Under a new id, its results start afresh.' : undefined;
  return form.name(label, [...path, 'id'], { required: true, whenDone: true, edits, hint });
}

/**
 * @param {Form} form
 * @param {Path} path A grid's.
 */
export function rowFields(form, path) {
  const { survey, draft } = form;
  const rows = [...path, 'rows'];
  const items = listOf(draft.get(rows)).map((_, place) => ({
    noun: `row ${place + 1}`,
    input: form.wordsInput([...rows, place, 'text'], { required: true }),
  }));
  const list = listRows(form, items, {
    move: (from, to) => [{ action: 'move', path: [...rows, from], to: [...rows, to] }],
    remove: (place) => [
      ...forgetting(survey, [draft.get([...rows, place, 'id'])]),
      setting([...rows, place], undefined),
    ],
    addKey: 'Add a row',
  });
  const add = () =>
    form.restructure([appending(survey, rows, newRow(survey, draft.get(path).id))], [...rows, items.length, 'text']);
  return form.group(rows, list, row(form.button('Add a row', add, { icon: 'plus' })));
}

/**
 * @param {Form} form
 * @param {Path} path
 */
export function optOutFields(form, path) {
  const { survey, draft } = form;
  const entry = draft.get(path);
  const holder = !entry.opt_outs && inherited(survey, entry, 'opt_outs') ? ['options', entry.options] : path;
  const words = [...holder, 'opt_outs'];
  const codes = [...holder, 'opt_out_codes'];
  const items = listOf(draft.get(words)).map((_, place) => ({
    noun: `opt-out ${place + 1}`,
    input: form.wordsInput([...words, place], { required: true }),
  }));
  /** @param {number} place */
  const remove = (place) =>
    [words, codes].map((list) => setting(list, unlessEmpty(listOf(draft.get(list)).toSpliced(place, 1))));
  const add = () => {
    const edits = [setting(words, [...listOf(draft.get(words)), 'Prefer not to say'])];
    if (draft.get(codes)) edits.push(appending(survey, codes, `new_${items.length + 1}`));
    form.restructure(edits, [...words, items.length]);
  };
  const shared = holder !== path && h('p', { class: 'hint' }, 'These opt-outs belong to the shared answers.');
  const list = listRows(form, items, { remove, addKey: 'Add an opt-out' });
  return form.group([...path, 'opt_outs'], list, shared, row(form.button('Add an opt-out', add, { icon: 'plus' })));
}
