// survey.toml as text.

/** @import { Draft } from './draft.js' */
import { button } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { sentence } from '../ui/format.js';
import { notice, row } from '../ui/layout.js';

/**
 * @param {Draft} draft
 * @param {AbortSignal} signal
 */
export function textEditor({ study, isFielded }, signal) {
  const area = h('textarea', { 'aria-label': 'survey.toml', spellcheck: 'false', autocapitalize: 'off', wrap: 'off' });
  const numbers = h('pre', { 'aria-hidden': 'true' });
  const fault = h('div', { id: 'toml-fault' });
  area.setAttribute('aria-describedby', fault.id);
  // Half of an edit could split results, and the question about that would interrupt the typing.
  const waitsForSave = isFielded;
  let lineCount = 0;
  let shownFault = '';
  let isReplacing = false;

  function numberLines() {
    const count = area.value.split('\n').length;
    if (count !== lineCount) fill(numbers, Array.from({ length: count }, (_, line) => line + 1).join('\n'));
    lineCount = count;
  }

  /** @param {number} line */
  function goToLine(line) {
    const lines = area.value.split('\n');
    const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    area.scrollTop = (area.scrollHeight * line) / lines.length - area.clientHeight / 2;
  }

  function showFault() {
    const { message, line } = study.survey.fault ?? {};
    if (`${line} ${message}` === shownFault) return;
    shownFault = `${line} ${message}`;
    area.ariaInvalid = message ? 'true' : null;
    const link = line ? row(button(`Go to line ${line}`, () => goToLine(line))) : undefined;
    fill(fault, message && notice('bad', h('p', {}, sentence(message)), link));
  }

  function showStored() {
    isReplacing = true;
    const { selectionStart, scrollTop } = area;
    area.value = study.survey.text;
    area.setSelectionRange(selectionStart, selectionStart);
    area.scrollTop = scrollTop;
    isReplacing = false;
    numberLines();
    showFault();
  }

  const save = () => isReplacing || study.write(area.value, { merge: 'survey.toml' });
  area.addEventListener('input', numberLines);
  area.addEventListener(waitsForSave ? 'change' : 'input', save);
  area.addEventListener('scroll', () => (numbers.scrollTop = area.scrollTop));
  area.addEventListener('keydown', (event) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  study.on('edit', showFault, signal);
  study.on('replaced', showStored, signal);
  showStored();

  const how = waitsForSave ? 'It is saved when you leave the box, or press Ctrl+S.' : 'It is saved as you type.';
  const lead = h('p', { class: 'hint grow' }, `This file is the whole survey, and the other tabs edit it too. ${how}`);
  const head = h('div', { class: 'row' }, lead, waitsForSave && button('Save', save));
  return h('div', { class: 'toml' }, head, h('div', { class: 'toml-box' }, numbers, area), fault);
}
