// A column's values, with their order and which of them mean no answer.

/** @import { Column, ColumnValue } from '../protocol.js' */
/** @import { Correction } from './row.js' */
import { addressOf } from '../frame/route.js';
import { button, checkbox, iconButton, linkButton } from '../ui/controls.js';
import { h } from '../ui/dom.js';
import { counted, percent, whole } from '../ui/format.js';
import { badge, row } from '../ui/layout.js';

/**
 * Columns whose answers are the same have the same signature, whatever their order.
 * @param {Column} column
 */
export function signatureOf({ kind, values }) {
  const answers = values.filter(({ meaning }) => meaning === 'answer');
  return JSON.stringify([kind, answers.map(({ value, label }) => `${value} ${label}`).sort()]);
}

/**
 * @template {HTMLElement} Control
 * @param {string} name Finds the control again once its row has been redrawn.
 * @param {Control} control
 */
export function focusable(name, control) {
  control.dataset.focus = name;
  return control;
}

/**
 * @param {ColumnValue[]} answers
 * @param {ColumnValue} answer
 * @param {(correction: Correction) => unknown} correct
 */
function moveButtons(answers, answer, correct) {
  const place = answers.indexOf(answer);
  return /** @type {const} */ (['up', 'down']).map((way) => {
    const to = way === 'up' ? place - 1 : place + 1;
    const order = answers.toSpliced(place, 1).toSpliced(to, 0, answer);
    const move = iconButton(way, `Move ${answer.label} ${way}`, () =>
      correct({ order: order.map(({ value }) => value) }),
    );
    if (!answers[to]) move.ariaDisabled = 'true';
    return focusable(`${way} ${answer.value}`, move);
  });
}

/**
 * @param {Column} column
 * @param {number} rows
 * @param {(correction: Correction) => unknown} correct
 */
function valueTable(column, rows, correct) {
  const answers = column.values.filter(({ meaning }) => meaning === 'answer');
  const hasOrder = column.kind === 'scale' || column.kind === 'categories';
  const hasMissing = column.role !== 'left_out' && column.kind !== 'text';
  const commonest = Math.max(1, ...column.values.map(({ count }) => count));
  const lines = column.values.map((entry) => {
    const { value, label, count, meaning } = entry;
    const bar = h('i', { class: meaning !== 'answer' && 'is-aside' });
    bar.style.width = percent(count / commonest);
    const missing = h('input', {
      type: 'checkbox',
      checked: meaning === 'missing',
      'aria-label': `${label} means no answer`,
      onchange: (event) => correct(event.target.checked ? { missing: [value] } : { not_missing: [value] }),
    });
    const code = String(value) !== label && h('span', { class: 'muted mono' }, `${value} `);
    return h(
      'tr',
      {},
      h('th', { scope: 'row' }, code, label, ' ', meaning === 'opt_out' && badge('neutral', 'Opt-out')),
      h('td', { class: 'value-bar' }, bar),
      h('td', { class: 'number', title: percent(count / rows, 1) }, whole(count)),
      hasMissing && h('td', { class: 'value-missing' }, h('label', {}, focusable(`missing ${value}`, missing))),
      hasOrder &&
        h('td', { class: 'value-order' }, ...(meaning === 'answer' ? moveButtons(answers, entry, correct) : [])),
    );
  });
  const head = h(
    'tr',
    {},
    h('th', {}, column.kind === 'scale' ? 'Value, from low to high' : 'Value'),
    h('td', { class: 'value-bar' }),
    h('th', { class: 'number' }, 'Rows'),
    hasMissing && h('th', { class: 'value-missing' }, 'No answer'),
    hasOrder && h('th', { class: 'value-order' }, 'Order'),
  );
  return h('table', { class: 'table value-table' }, h('thead', {}, head), h('tbody', {}, ...lines));
}

/**
 * @param {Column} column
 * @param {object} context
 * @param {number} context.rows
 * @param {number} context.alike The number of other columns with these answers.
 * @param {boolean} context.sharesChanges
 * @param {(shares: boolean) => void} context.onShare
 * @param {(correction: Correction) => unknown} context.correct
 */
export function valuesPanel(column, { rows, alike, sharesChanges, onShare, correct }) {
  const order = column.values.filter(({ meaning }) => meaning === 'answer').map(({ value }) => value);
  const reverse = () => correct({ order: order.toReversed() });
  const hidden = column.distinct - column.values.length;
  const counts = [
    `${whole(column.blanks)} of ${counted(rows, 'row')} blank`,
    hidden > 0 && counted(hidden, 'more value'),
  ];
  const sharing = `Change the ${counted(alike, 'other column')} with these answers too`;
  return h(
    'div',
    { class: 'column-values stack' },
    alike > 0 && checkbox(sharing, sharesChanges, onShare),
    column.values.length > 0 && valueTable(column, rows, correct),
    row(
      h('span', { class: 'hint grow' }, counts.filter(Boolean).join(' · ')),
      column.kind === 'scale' && focusable('reverse', button('Reverse the order', reverse, { icon: 'swap' })),
      column.question &&
        linkButton('Edit the question', addressOf('edit', 'question', column.question), { icon: 'edit' }),
    ),
  );
}
