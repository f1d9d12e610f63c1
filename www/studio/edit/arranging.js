// Adding, copying, moving and deleting questions.

/** @import { Path } from '../protocol.js' */
/** @import { Block } from './document.js' */
/** @import { Draft } from './draft.js' */
import { select, field } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { h } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { toast } from '../ui/toast.js';
import { BLOCKS, idsOf, listOf, setting } from './document.js';
import { forgetting } from './references.js';
import { TYPES, copyOf, moving, newEntry, typeOf, typesFor } from './types.js';

/** @type {Record<Block, string>} */
const PLACES = {
  before: 'Opening questions: asked of everyone, first',
  question: 'Question bank: each person gets a few',
  after: 'Closing questions: asked of everyone, last',
};

/**
 * Asks for a type, and adds the question after the selected one, or else at the end of its block.
 * @param {Draft} draft
 * @param {Block} block
 * @param {Path} selected
 * @returns {Promise<Path | undefined>} Where it is.
 */
export async function addQuestion(draft, block, selected) {
  let chosen = typesFor(block)[0];
  const buttons = typesFor('before').map((type) => {
    const { label, hint } = TYPES[type];
    const words = h('span', {}, h('b', {}, label), h('small', {}, hint));
    const onclick = () => (chosen = type);
    return h('button', { class: 'edit-type', autofocus: type === chosen, onclick }, icon(TYPES[type].icon), words);
  });
  const place = select(
    BLOCKS.map((name) => [name, PLACES[name]]),
    block,
  );
  const hint = draft.hasPilot
    ? 'A bank question that the pilot lacks is learned from your first respondents.'
    : undefined;
  const types = h('div', { class: 'tiles edit-types' }, ...buttons);
  if (!(await dialog({ title: 'Add a question', wide: true }, field('Asked in', place, hint), types))) return undefined;

  const wanted = /** @type {Block} */ (place.value);
  const target = typesFor(wanted).includes(chosen) ? wanted : 'after';
  if (target !== wanted) toast('The bank takes no text, so this is a closing question.', { tone: 'info' });
  const path = [target, selected[0] === target ? Number(selected[1]) + 1 : listOf(draft.survey[target]).length];
  draft.edit([{ action: 'insert', path, value: newEntry(draft.survey, chosen) }]);
  return path;
}

/**
 * @param {Draft} draft
 * @param {Path} path
 * @returns {Path} The copy's.
 */
export function duplicateQuestion(draft, path) {
  const next = [path[0], Number(path[1]) + 1];
  draft.edit([{ action: 'insert', path: next, value: copyOf(draft.survey, draft.get(path)) }]);
  return next;
}

/**
 * @param {Draft} draft
 * @param {Path} path
 * @param {Path} to
 * @returns {Path} Where it is afterwards.
 */
export function moveQuestion(draft, path, to) {
  if (!typesFor(/** @type {Block} */ (to[0])).includes(typeOf(draft.survey, draft.get(path)))) {
    toast('The bank takes no text or information screens.', { tone: 'warn' });
    return path;
  }
  draft.edit(moving(draft.survey, path, to));
  return to;
}

/**
 * @param {Draft} draft
 * @param {Path} path
 */
export function deleteQuestion(draft, path) {
  const { study } = draft;
  const entry = draft.get(path);
  draft.edit([...forgetting(draft.survey, idsOf(entry)), setting(path, undefined)]);
  // Undo takes back the latest edit, which must still be this one.
  let isLatest = true;
  draft.addEventListener('edit', () => (isLatest = false), { once: true });
  draft.addEventListener('replaced', () => (isLatest = false), { once: true });
  const run = () => (isLatest ? study.undo() : toast('You have edited since. Use Undo at the top.', { tone: 'info' }));
  toast(`Deleted ${entry.id}.`, { action: { label: 'Undo', run } });
}
