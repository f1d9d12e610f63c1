// The choice of subgroups and weights, for the charts and the downloads alike.

/** @import { Variable } from '../protocol.js' */
/** @import { Field } from './live.js' */
import { checkbox, field as labelled, select } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';

/** No variable's name has a space at its start. */
const UNWEIGHTED = ' none';
/** A number with more values than this is split in bands. */
const MOST_PLAIN_VALUES = 12;
/** The first bands are about equal in size. */
const BAND_STARTS = [0.25, 0.5, 0.75];

/** @param {{ name: string, label?: string }} variable */
export const titleOf = ({ name, label }) => (label && label !== name ? `${name}: ${label}` : name);

/**
 * Whether a split is of this variable, whole or in bands, as in `age:30:65`.
 * @param {string} split
 * @param {string} name
 */
export const isSplitOf = (split, name) => split === name || split.startsWith(`${name}:`);

/** @param {Variable} variable */
function firstSplit({ name, levels, sizes }) {
  if (levels.length <= MOST_PLAIN_VALUES || !levels.every((level) => isFinite(Number(level)))) return name;
  const values = levels
    .map((level, place) => ({ value: Number(level), size: sizes[place] }))
    .sort((a, b) => a.value - b.value);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const starts = BAND_STARTS.map((share) => {
    let below = 0;
    return values.find(({ size }) => (below += size) > share * total)?.value;
  });
  return [name, ...new Set(starts)].join(':');
}

export class ScopeControls {
  node = h('div', { class: 'row scope' });
  #field;
  #onChange;
  #isBanner;
  /** @type {string | undefined} */
  #offered;

  /**
   * @param {Field} field
   * @param {() => unknown} onChange
   * @param {{ isBanner?: boolean }} [options] A banner may have several variables.
   */
  constructor(field, onChange, { isBanner } = {}) {
    this.#field = field;
    this.#onChange = onChange;
    this.#isBanner = isBanner;
    field.onChange(() => this.#offer());
    this.#offer();
  }

  get #splittable() {
    return this.#field.fieldwork.variables.filter(({ can_split }) => can_split);
  }

  /** A joined table may add to the variables. */
  #offer() {
    const { variables } = this.#field.fieldwork;
    const offered = String(variables.map(({ name, can_split, can_weight }) => [name, can_split, can_weight]));
    if (offered !== this.#offered) this.#draw();
    this.#offered = offered;
  }

  #draw() {
    const count = this.#field.scope.by?.length ?? 0;
    const places = this.#isBanner ? Math.min(count + 1, this.#splittable.length) : count;
    const splits = Array.from({ length: Math.max(places, 1) }, (_, place) => this.#splitFields(place));
    fill(this.node, ...splits.flat(), this.#weightField(), this.#sinceField());
  }

  /** @param {number} place */
  #splitFields(place) {
    const { scope } = this.#field;
    const splits = () => scope.by ?? [];
    const chosen = this.#splittable.find(({ name }) => isSplitOf(splits()[place] ?? '', name));
    const offered = this.#splittable.filter(
      (one) => one === chosen || !splits().some((split) => isSplitOf(split, one.name)),
    );
    /** @type {[string, string][]} */
    const options = offered.map((variable) => [variable.name, titleOf(variable)]);
    const control = select([['', 'Nothing'], ...options], chosen?.name ?? '', (name) => {
      const variable = this.#splittable.find((one) => one.name === name);
      scope.by = splits().toSpliced(place, 1, ...(variable ? [firstSplit(variable)] : []));
      this.#draw();
      this.node.querySelectorAll('select')[place]?.focus();
      return this.#onChange();
    });
    const isBanded = chosen && splits()[place] !== chosen.name;
    return [labelled(place ? 'And by' : 'Split by', control), isBanded && this.#bandField(place, chosen.name)];
  }

  /**
   * @param {number} place
   * @param {string} name
   */
  #bandField(place, name) {
    const { scope } = this.#field;
    const value = scope.by?.[place].slice(name.length + 1).replaceAll(':', ', ');
    const input = h('input', { value, required: true, pattern: '.*\\d.*', title: 'Numbers, such as 30, 45, 65' });
    input.onchange = () => {
      if (!input.reportValidity()) return undefined;
      const starts = [...new Set(input.value.match(/-?\d+(\.\d+)?/g)?.map(Number))].sort((a, b) => a - b);
      scope.by = scope.by?.with(place, [name, ...starts].join(':'));
      input.value = starts.join(', ');
      return this.#onChange();
    };
    return labelled('New bands start at', input);
  }

  #weightField() {
    const { scope, study, fieldwork } = this.#field;
    const weighting = /** @type {any} */ (study.survey.document?.weighting);
    const hasOwn = Object.keys(weighting?.targets ?? {}).length > 0 || weighting?.base;
    /** @type {[string, string][]} */
    const options = [['', hasOwn ? 'Your targets' : 'Nothing']];
    if (hasOwn) options.push([UNWEIGHTED, 'Nothing']);
    for (const { name, can_weight } of fieldwork.variables) if (can_weight) options.push([name, name]);
    const control = select(options, scope.weight ?? (scope.unweighted && hasOwn ? UNWEIGHTED : ''), (name) => {
      scope.unweighted = name === UNWEIGHTED || undefined;
      scope.weight = (name !== UNWEIGHTED && name) || undefined;
      return this.#onChange();
    });
    return labelled('Weight by', control);
  }

  #sinceField() {
    const { scope, study } = this.#field;
    const setSince = (/** @type {boolean} */ isOn) => {
      scope.since_pilot = isOn || undefined;
      return this.#onChange();
    };
    return study.overview.pilot && checkbox('Change since the pilot', Boolean(scope.since_pilot), setSince);
  }
}
