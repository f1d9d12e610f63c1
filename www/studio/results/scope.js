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
 * Whether a term is of this variable, whole or in bands, as in `age:30:65`.
 * @param {string} term
 * @param {string} name
 */
export const isTermOf = (term, name) => term === name || term.startsWith(`${name}:`);

/**
 * A split is one term, or two that are crossed, as in `sex+age:45`.
 * @param {string} [split]
 */
export const termsOf = (split) => (split ? split.split('+') : []);

/** @param {Variable} variable */
function firstTerm({ name, levels, sizes }) {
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

/**
 * @param {string} term
 * @param {(term: string) => unknown} setTerm
 */
function bandField(term, setTerm) {
  const [name, ...cuts] = term.split(':');
  const value = cuts.join(', ');
  const input = h('input', { value, required: true, pattern: '.*\\d.*', title: 'Numbers, such as 30, 45, 65' });
  input.onchange = () => {
    if (!input.reportValidity()) return undefined;
    const starts = [...new Set(input.value.match(/-?\d+(\.\d+)?/g)?.map(Number))].sort((a, b) => a - b);
    input.value = starts.join(', ');
    return setTerm([name, ...starts].join(':'));
  };
  return labelled('New bands start at', input);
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
    if (offered !== this.#offered) this.draw();
    this.#offered = offered;
  }

  draw() {
    const count = this.#field.scope.by?.length ?? 0;
    const places = this.#isBanner ? Math.min(count + 1, this.#splittable.length) : count;
    const splits = Array.from({ length: Math.max(places, 1) }, (_, place) => this.#splitFields(place));
    fill(this.node, ...splits.flat(), this.#weightField(), this.#sinceField());
  }

  /** @param {number} place */
  #splitFields(place) {
    const { scope } = this.#field;
    const terms = () => termsOf(scope.by?.[place]);
    /** @type {(at: number, term: string | undefined) => unknown} */
    const setTerm = (at, term) => {
      const split = term ? terms().toSpliced(at, 1, term) : terms().slice(0, at);
      scope.by = (scope.by ?? []).toSpliced(place, 1, ...(split.length ? [split.join('+')] : []));
      return this.#onChange();
    };
    const [first, second] = terms();
    const elsewhere = (scope.by ?? []).filter((_, other) => other !== place);
    const taken = second ? [...elsewhere, second] : elsewhere;
    const fields = this.#termFields(place ? 'And by' : 'Split by', first, taken, (term) => setTerm(0, term));
    const canCross = place === 0 && first && this.#splittable.length > 1;
    const crossing = canCross ? this.#termFields('Crossed with', second, [first], (term) => setTerm(1, term)) : [];
    return [...fields, ...crossing];
  }

  /**
   * @param {string} label
   * @param {string | undefined} term
   * @param {string[]} taken The terms whose variables are not on offer.
   * @param {(term: string | undefined) => unknown} setTerm
   */
  #termFields(label, term, taken, setTerm) {
    const chosen = this.#splittable.find(({ name }) => isTermOf(term ?? '', name));
    const offered = this.#splittable.filter(
      (one) => one === chosen || !taken.some((other) => isTermOf(other, one.name)),
    );
    /** @type {[string, string][]} */
    const options = offered.map((variable) => [variable.name, titleOf(variable)]);
    const control = select([['', 'Nothing'], ...options], chosen?.name ?? '', (name) => {
      const variable = this.#splittable.find((one) => one.name === name);
      const focused = [...this.node.querySelectorAll('select')].indexOf(control);
      const changed = setTerm(variable && firstTerm(variable));
      this.draw();
      this.node.querySelectorAll('select')[focused]?.focus();
      return changed;
    });
    return [labelled(label, control), term && term !== chosen?.name && bandField(term, setTerm)];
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
