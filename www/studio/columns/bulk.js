// The bar that corrects every ticked column at once.

/** @import { Column, ColumnValue, Held } from '../protocol.js' */
/** @import { Correction } from './row.js' */
import { button, checkbox, iconButton, select } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { h } from '../ui/dom.js';
import { counted, whole } from '../ui/format.js';
import { KINDS, ROLE_OPTIONS } from './words.js';

/** Missing codes recur across columns, so the most widespread values are enough to choose from. */
const MAX_VALUES = 60;

/**
 * Asks which values of these columns mean no answer.
 * @param {Column[]} columns
 * @param {(correction: Correction) => Promise<void>} correct
 */
function askMissing(columns, correct) {
  const byValue = Map.groupBy(
    columns.flatMap(({ kind, values }) => (kind && kind !== 'text' ? values : [])),
    ({ value }) => value,
  );
  /** @type {Map<Held, boolean>} */
  const changes = new Map();
  /** @param {[Held, ColumnValue[]]} entry */
  function choice([value, uses]) {
    const labels = [...new Set(uses.map(({ label }) => label))].filter((label) => label !== String(value));
    const label = labels.length === 1 ? `${value}: ${labels[0]}` : String(value);
    const isMissing = uses.every(({ meaning }) => meaning === 'missing');
    return checkbox(label, isMissing, (checked) => changes.set(value, checked), `In ${counted(uses.length, 'column')}`);
  }
  const widespread = [...byValue].sort(([, a], [, b]) => b.length - a.length).slice(0, MAX_VALUES);
  const changedTo = (/** @type {boolean} */ state) => [...changes.keys()].filter((key) => changes.get(key) === state);
  const onAccept = () => changes.size && correct({ missing: changedTo(true), not_missing: changedTo(false) });
  return dialog(
    { title: 'Which values mean no answer?', accept: 'Apply', wide: true, onAccept },
    !widespread.length && h('p', {}, 'None of these columns is a question with answers to choose from.'),
    h('div', { class: 'tiles missing-values' }, ...widespread.map(choice)),
  );
}

/**
 * A select that acts, and then shows its prompt again.
 * @template {string} Value
 * @param {string} prompt
 * @param {[Value, string][]} options
 * @param {(value: Value) => unknown} act
 */
function menu(prompt, options, act) {
  const node = select(options, undefined, (value) => {
    node.selectedIndex = 0;
    return act(value);
  });
  node.prepend(h('option', { selected: true, disabled: true }, `${prompt}…`));
  node.selectedIndex = 0;
  node.ariaLabel = prompt;
  return node;
}

/**
 * @param {object} list
 * @param {() => Column[]} list.ticked
 * @param {(correction: Correction) => Promise<void>} list.correct
 * @param {() => void} list.clear
 */
export function bulkBar({ ticked, correct, clear }) {
  const count = h('b', { class: 'grow', role: 'status' });
  const node = h(
    'div',
    { class: 'bulk-bar row', role: 'group', 'aria-label': 'Selected columns', hidden: true },
    count,
    menu('Set the kind', KINDS, (kind) => correct({ kind })),
    menu('Set the role', ROLE_OPTIONS, (role) => correct({ role })),
    button('Reverse', () => correct({ reverse: true }), { icon: 'swap' }),
    button('Missing codes', () => askMissing(ticked(), correct)),
    button('Confirm', () => correct({}), { icon: 'check' }),
    iconButton('close', 'Clear the selection', clear),
  );
  function update() {
    const { length } = ticked();
    node.hidden = length === 0;
    count.textContent = `${whole(length)} selected`;
  }
  return { node, update };
}
