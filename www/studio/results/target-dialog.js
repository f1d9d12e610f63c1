// Asks for the population's shares of one variable.

/** @import { Variable } from '../protocol.js' */
import { button, field, select } from '../ui/controls.js';
import { dialog } from '../ui/dialog.js';
import { fill, h } from '../ui/dom.js';
import { row } from '../ui/layout.js';
import { titleOf } from './scope.js';

/** Published shares are rounded, and seldom add up exactly. */
const SUM_TOLERANCE = 0.5;
/** A variable with more values than this is most likely a number, which is raked in bands. */
const MOST_LEVELS = 30;

/**
 * Targets sum to 1 or to 100.
 * @param {{ [level: string]: number }} targets
 * @returns {[string, number][]} In percent.
 */
export function inPercent(targets) {
  const sum = Object.values(targets).reduce((total, share) => total + share, 0);
  return Object.entries(targets).map(([level, share]) => [level, Number((sum < 2 ? 100 * share : share).toFixed(6))]);
}

/**
 * @param {Variable[]} variables To choose from.
 * @param {{ [level: string]: number }} present The first one's targets.
 * @returns {Promise<{ name: string, targets: { [level: string]: number } } | undefined>}
 */
export async function askForTargets(variables, present) {
  const list = h('div', { class: 'stack targets' });
  const total = h('p', { class: 'grow number', role: 'status' });
  const chooser = select(
    variables.map((variable) => [variable.name, titleOf(variable)]),
    variables[0].name,
    () => start({}),
  );
  const read = () =>
    [...list.children].flatMap((line) => {
      const [level, share] = line.querySelectorAll('input');
      return share.value ? [/** @type {[string, number]} */ ([level.value.trim(), share.valueAsNumber])] : [];
    });
  const sum = () => read().reduce((all, [, share]) => all + share, 0);
  const showTotal = () => fill(total, `Total: ${Number(sum().toFixed(2))}%`);

  /** @type {(level?: string, share?: number) => HTMLElement} */
  const addLine = (level, share) => {
    const place = list.children.length + 1;
    const name = h('input', {
      value: level,
      'aria-label': `Value ${place}`,
      placeholder: 'A value or a band',
      dir: 'auto',
    });
    const amount = h('input', {
      type: 'number',
      min: 0,
      max: 100,
      step: 'any',
      value: share,
      'aria-label': `Percent for ${level ?? `value ${place}`}`,
    });
    list.append(h('div', { class: 'target', oninput: showTotal }, name, amount, '%'));
    return name;
  };
  /** @param {{ [level: string]: number }} targets */
  function start(targets) {
    const { levels = [] } = variables.find(({ name }) => name === chooser.value) ?? {};
    fill(list);
    for (const [level, share] of inPercent(targets)) addLine(level, share);
    if (!list.children.length && levels.length <= MOST_LEVELS) levels.forEach((level) => addLine(level));
    while (list.children.length < 2) addLine();
    showTotal();
  }
  start(present);

  const onAccept = () => {
    const levels = read().map(([level]) => level);
    if (levels.includes('') || new Set(levels).size < levels.length)
      throw new Error('Give each share a value of its own.');
    if (Math.abs(sum() - 100) > SUM_TOLERANCE)
      throw new Error(`The shares add up to ${Number(sum().toFixed(2))}%. Make that 100%.`);
  };
  const isAccepted = await dialog(
    { title: 'Shares in the population', accept: 'Save the targets', onAccept },
    field('Variable', chooser),
    h(
      'p',
      { class: 'hint' },
      'Leave a share blank to give that value no target. For a number, name bands such as 18-29 and 65+.',
    ),
    list,
    row(
      button('Add a value', () => addLine().focus(), { icon: 'plus' }),
      total,
    ),
  );
  if (!isAccepted) return undefined;
  const scale = 100 / sum();
  return {
    name: chooser.value,
    targets: Object.fromEntries(read().map(([level, share]) => [level, Number((share * scale).toFixed(4))])),
  };
}
