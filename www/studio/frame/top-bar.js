// The open study's name and save state, with undo and redo.

/** @import { Study } from '../study/study.js' */
import { button, iconButton } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { notice } from '../ui/layout.js';

/** @param {Study} study */
function saveState(study) {
  if (study.obstacle) return h('span', { class: 'save-state bad' }, icon('error'), 'Not saved');
  if (study.unsaved) return h('span', { class: 'save-state neutral' }, icon('refresh'), 'Saving…');
  return h('span', { class: 'save-state neutral' }, icon('check'), 'Saved');
}

/**
 * @param {KeyboardEvent} event
 * @param {Study} study
 */
function onShortcut(event, study) {
  // A field has an undo of its own, for its text.
  const isTyping = document.activeElement?.matches('textarea, input:read-write');
  if (!(event.ctrlKey || event.metaKey) || event.altKey || isTyping || document.querySelector('dialog[open]')) return;
  const key = event.key.toLowerCase();
  if (key !== 'z' && key !== 'y') return;
  event.preventDefault();
  return key === 'y' || event.shiftKey ? study.redo() : study.undo();
}

/**
 * @param {Study} study
 * @param {AbortSignal} signal Aborts when the study is closed.
 */
export function topBar(study, signal) {
  const name = h('span', { class: 'study-name clipped' });
  const state = h('span', { class: 'save-place' });
  const warning = h('div');
  // With no promise, so that quick clicks each count.
  const undo = iconButton('undo', 'Undo', () => void study.undo());
  const redo = iconButton('redo', 'Redo', () => void study.redo());
  const save = () => study.run('Packing the study', 'export_study');
  let shownObstacle = '';

  function update() {
    fill(name, study.overview.title);
    fill(state, saveState(study));
    undo.ariaDisabled = study.history.past.length ? null : 'true';
    redo.ariaDisabled = study.history.future.length ? null : 'true';
    if (study.obstacle === shownObstacle) return;
    shownObstacle = study.obstacle;
    const text = `Your latest changes are not saved. ${study.obstacle} Keep this tab open, and the studio keeps trying.`;
    fill(warning, study.obstacle && notice('bad', text));
  }

  study.on('saving', update, signal);
  study.on('overview', update, signal);
  addEventListener('keydown', (event) => onShortcut(event, study), { signal });
  addEventListener('beforeunload', (event) => study.unsaved && event.preventDefault(), { signal });
  update();
  const saveButton = button('Save as zip', save, { kind: 'quiet', icon: 'download' });
  return [h('div', { class: 'top-bar' }, name, state, undo, redo, saveButton), warning];
}
