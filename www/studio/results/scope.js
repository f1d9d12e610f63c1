// The choice of subgroups and weights, for the charts and the downloads alike.

/** @import { Field } from './live.js' */
import { checkbox, field as labelled, select } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';

/** No variable's name has a space at its start. */
const UNWEIGHTED = ' none';

/**
 * @param {Field} field
 * @param {() => unknown} onChange
 * @param {{ several?: boolean }} [options] A banner may have several variables.
 */
export function scopeControls(field, onChange, { several } = {}) {
  const { scope, study } = field;
  const node = h('div', { class: 'row scope' });
  /** @type {string | undefined} */
  let drawn;

  /** @param {number} place */
  function splitField(place) {
    const chosen = scope.by ?? [];
    const offered = field.fieldwork.variables.filter(
      ({ name, can_split }) => can_split && (chosen[place] === name || !chosen.includes(name)),
    );
    /** @type {[string, string][]} */
    const options = offered.map(({ name, label }) => [name, label && label !== name ? `${name}: ${label}` : name]);
    const control = select([['', 'Nothing'], ...options], chosen[place] ?? '', (name) => {
      scope.by = chosen.toSpliced(place, 1, ...(name ? [name] : []));
      draw();
      /** @type {HTMLElement | null} */ (node.querySelectorAll('select')[place])?.focus();
      return onChange();
    });
    return labelled(place ? 'And by' : 'Split by', control);
  }

  function weightField() {
    const weighting = /** @type {any} */ (study.survey.document?.weighting);
    const hasOwn = Object.keys(weighting?.targets ?? {}).length > 0 || weighting?.base;
    /** @type {[string, string][]} */
    const options = hasOwn
      ? [
          ['', 'Your targets'],
          [UNWEIGHTED, 'Nothing'],
        ]
      : [['', 'Nothing']];
    for (const { name, can_weight } of field.fieldwork.variables) if (can_weight) options.push([name, name]);
    const control = select(options, scope.weight ?? (scope.unweighted && hasOwn ? UNWEIGHTED : ''), (name) => {
      scope.unweighted = name === UNWEIGHTED || undefined;
      scope.weight = (name !== UNWEIGHTED && name) || undefined;
      return onChange();
    });
    return labelled('Weight by', control);
  }

  function sinceField() {
    const setSince = (/** @type {boolean} */ isOn) => {
      scope.since_pilot = isOn || undefined;
      return onChange();
    };
    return study.overview.pilot && checkbox('Change since the pilot', Boolean(scope.since_pilot), setSince);
  }

  function draw() {
    const count = scope.by?.length ?? 0;
    const splittable = field.fieldwork.variables.filter(({ can_split }) => can_split).length;
    const places = several ? Math.min(count + 1, splittable) : count;
    fill(
      node,
      ...Array.from({ length: Math.max(places, 1) }, (_, place) => splitField(place)),
      weightField(),
      sinceField(),
    );
  }

  // A joined table may add to the variables.
  const offer = () => {
    const names = String(
      field.fieldwork.variables.map(({ name, can_split, can_weight }) => [name, can_split, can_weight]),
    );
    if (names !== drawn) draw();
    drawn = names;
  };
  field.onChange(offer);
  offer();
  return node;
}
