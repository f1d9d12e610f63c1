// Raking targets beside the sample, and what the weights cost.

/** @import { Edit, Toplines, Variable } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { addressOf } from '../frame/route.js';
import { button, field as labelled, iconButton, linkButton, select, showFault } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { dataTable, statistics } from '../ui/figures.js';
import { messageOf, percent, sentence, whole } from '../ui/format.js';
import { emptyState, notice } from '../ui/layout.js';
import { noticePanel } from '../ui/notices.js';
import { askForTargets, inPercent } from './target-dialog.js';

/** @typedef {{ [level: string]: number }} Targets */

const LEAD = 'Give the population’s shares of sex, age or region, and every chart and download is raked to meet them.';

const NEEDS_QUESTION = 'Weighting needs a question that everyone is asked, such as sex or age. Add one first.';

/** @param {HTMLElement | false} add The button, if there is a variable to weight by. */
const noTargets = (add) =>
  emptyState(
    { icon: 'sliders', title: 'No weighting targets', text: add ? LEAD : NEEDS_QUESTION },
    add || linkButton('Go to Edit', addressOf('edit')),
  );

/** @param {Toplines['weights']} weights */
const costOf = (weights) =>
  weights &&
  statistics([
    { label: 'Weights', value: `${weights.min.toFixed(2)} to ${weights.max.toFixed(2)}` },
    { label: 'Design effect', value: weights.design_effect.toFixed(2), note: 'From the spread of the weights' },
    { label: 'Effective interviews', value: whole(weights.effective_interviews) },
  ]);

/**
 * @param {string} name
 * @param {Targets} targets
 * @param {Toplines['groups']} groups
 */
function targetTable(name, targets, groups) {
  const own = groups.filter(({ variable }) => variable === name);
  const total = own.reduce((sum, { interviews }) => sum + interviews, 0);
  const shares = new Map(inPercent(targets));
  const levels = new Set([...shares.keys(), ...own.map(({ level }) => level)]);
  const rows = [...levels].map((level) => {
    const count = total ? (own.find((group) => group.level === level)?.interviews ?? 0) : undefined;
    const share = shares.get(level);
    return [
      h('bdi', {}, level),
      count === undefined ? '–' : whole(count),
      count === undefined ? '–' : percent(count / total, 1),
      share === undefined ? '–' : h('b', {}, percent(share / 100, 1)),
    ];
  });
  return dataTable(
    `Targets for ${name}`,
    ['Value', { number: 'Interviews' }, { number: 'Sample' }, { number: 'Target' }],
    rows,
  );
}

export class WeightsPart {
  #field;
  #cost = h('div', { class: 'stack' });
  #targets = h('div', { class: 'stack' });
  #design = h('div', { class: 'tiles' });
  /** @type {Map<string, HTMLElement>} By variable. */
  #tables = new Map();
  #readings = 0;

  /** @param {Field} field */
  constructor(field) {
    this.#field = field;
    const design = h(
      'details',
      { class: 'card sample-design' },
      h('summary', {}, 'Trimming and sample design'),
      this.#design,
    );
    this.nodes = [this.#cost, this.#targets, design];
    field.onChange(() => this.#read());
    field.study.on('replaced', () => this.#draw(), field.signal);
    this.#draw();
  }

  /** @returns {{ targets?: { [name: string]: Targets }, [key: string]: any }} */
  get #weighting() {
    return /** @type {any} */ (this.#field.study.survey.document?.weighting) ?? {};
  }

  /** @param {Edit} edit */
  async #change(edit) {
    await this.#field.study.edit([edit]);
    // New targets are meant to be seen.
    Object.assign(this.#field.scope, { unweighted: undefined, weight: undefined });
    this.#draw();
    this.#targets.querySelector('button')?.focus();
  }

  /**
   * @param {Variable[]} variables
   * @param {Targets} present
   */
  async #ask(variables, present) {
    const answer = await askForTargets(variables, present);
    if (answer)
      await this.#change({ action: 'set', path: ['weighting', 'targets', answer.name], value: answer.targets });
  }

  #draw() {
    const { targets = {} } = this.#weighting;
    const { variables } = this.#field.fieldwork;
    const free = variables.filter(({ name, can_split }) => can_split && !(name in targets));
    const ordered = free.toSorted((a, b) => Number(a.source === 'own') - Number(b.source === 'own'));
    const add =
      free.length > 0 && button('Add a target', () => this.#ask(ordered, {}), { kind: 'primary', icon: 'plus' });
    this.#tables.clear();
    const cards = Object.entries(targets).map(([name, shares]) => {
      const variable = /** @type {Variable} */ (variables.find((one) => one.name === name) ?? { name, levels: [] });
      const edit = iconButton('edit', `Edit the targets for ${name}`, () => this.#ask([variable], shares));
      const remove = iconButton('trash', `Remove the targets for ${name}`, () =>
        this.#change({ action: 'remove', path: ['weighting', 'targets', name] }),
      );
      const table = h('div', {}, targetTable(name, shares, []));
      this.#tables.set(name, table);
      return h(
        'section',
        { class: 'card' },
        h('div', { class: 'row' }, h('h2', { class: 'grow' }, name), edit, remove),
        table,
      );
    });
    if (cards.length)
      fill(
        this.#targets,
        h(
          'div',
          { class: 'row spread' },
          h('p', { class: 'muted' }, 'Every chart and download is raked to these targets.'),
          add,
        ),
        h('div', { class: 'tiles target-cards' }, ...cards),
      );
    else fill(this.#targets, h('div', { class: 'card' }, noTargets(add)));
    this.#drawDesign();
    this.#read();
  }

  #drawDesign() {
    const { study, fieldwork } = this.#field;
    /** @type {(key: string, value: string | number, control: HTMLElement) => Promise<void>} */
    const save = async (key, value, control) => {
      const path = ['weighting', key];
      const saved = await study.edit([value === '' ? { action: 'remove', path } : { action: 'set', path, value }]);
      showFault(control, saved?.survey.fault?.message);
      if (!saved?.survey.fault) await this.#read();
    };
    /** @type {(key: string, label: string, usual: string) => HTMLElement} */
    const trim = (key, label, usual) => {
      const input = h('input', {
        type: 'number',
        step: 'any',
        min: 0,
        placeholder: usual,
        value: this.#weighting[key],
      });
      input.onchange = () => save(key, input.value && input.valueAsNumber, input);
      return labelled(label, input, 'As a multiple of the mean.');
    };
    /** @type {(key: string, label: string, hint: string, isOffered: (variable: Variable) => boolean) => HTMLElement} */
    const variable = (key, label, hint, isOffered) => {
      const names = new Set(
        [...fieldwork.variables.filter(isOffered).map(({ name }) => name), this.#weighting[key] ?? []].flat(),
      );
      /** @type {[string, string][]} */
      const options = [...names].map((name) => [name, name]);
      /** @type {HTMLElement} */
      const control = select([['', 'None'], ...options], this.#weighting[key] ?? '', (name) =>
        save(key, name, control),
      );
      return labelled(label, control, hint);
    };
    fill(
      this.#design,
      trim('max_weight', 'Largest weight', '5'),
      trim('min_weight', 'Smallest weight', '0'),
      variable('base', 'Base weight', 'Each interview’s weight before raking.', ({ can_weight }) => can_weight),
      variable('strata', 'Strata', 'Sampled separately within these.', ({ can_split }) => can_split),
      variable('clusters', 'Clusters', 'Drawn whole, as schools are.', ({ source }) => source !== 'own'),
    );
  }

  async #read() {
    const { study, fieldwork, signal } = this.#field;
    const { targets = {}, base } = this.#weighting;
    const reading = ++this.#readings;
    const by = Object.keys(targets);
    if (!fieldwork.interviews || !(by.length || base)) return void fill(this.#cost);
    try {
      const outcome = await study.call('toplines', { by }, { signal });
      if (reading !== this.#readings) return;
      const warnings = outcome.notices.filter(
        ({ level, subject }) => level === 'warning' && !Object.hasOwn(Object(subject), 'questions'),
      );
      fill(this.#cost, costOf(outcome.reply.weights), noticePanel(warnings));
      this.#drawTables(outcome.reply.groups);
    } catch (error) {
      // The counts show which target has nobody in it.
      const plain = await study.call('toplines', { by, unweighted: true }, { signal }).catch(() => undefined);
      if (reading !== this.#readings) return;
      fill(this.#cost, notice('bad', sentence(messageOf(error))));
      if (plain) this.#drawTables(plain.reply.groups);
    }
  }

  /** @param {Toplines['groups']} groups */
  #drawTables(groups) {
    const { targets = {} } = this.#weighting;
    for (const [name, table] of this.#tables) fill(table, targetTable(name, targets[name], groups));
  }
}
