// The designs that the pilot was played at, and the one that is chosen.

/** @import { Design, Designs } from '../protocol.js' */
import { fill, h, newId } from '../ui/dom.js';
import { dataTable, statistics } from '../ui/figures.js';
import { counted, inMinutes, percent, whole } from '../ui/format.js';
import { badge, notice } from '../ui/layout.js';
import { tradeChart } from './chart.js';

/** Below this share of questions with an interval, the toplines are not fit to publish. */
const ENOUGH_INTERVALS = 0.9;

/** @param {{ length: number, checks: number }} design */
export const totalOf = ({ length, checks }) => length + checks;

/** @type {(a: { length: number, checks: number }, b: { length: number, checks: number }) => boolean} */
export const isSameDesign = (a, b) => a.length === b.length && a.checks === b.checks;

/** @param {number | null} margin */
const points = (margin) => (margin === null ? '–' : `±${(100 * margin).toFixed(1)}`);

/**
 * @param {Design} design
 * @param {Designs} designs
 */
function figuresOf(design, { whole: all, subgroup }) {
  const { length, checks, minutes, kept, margin, subgroup_margin, scale_correlation } = design;
  const scales = scale_correlation === null ? '' : ` Scale scores correlate ${scale_correlation.toFixed(2)}.`;
  return statistics([
    {
      label: 'Questions each',
      value: `${totalOf(design)} of ${all.questions}`,
      note: `${length} adaptive, ${checks} at random`,
    },
    {
      label: 'Time',
      value: inMinutes(minutes),
      note: `Asking everything takes ${inMinutes(all.minutes)}, for ${points(all.margin)}`,
    },
    {
      label: 'Margin of error',
      value: points(margin),
      note:
        margin === null
          ? 'Toplines need random questions'
          : `${points(subgroup_margin)} in a subgroup of ${whole(subgroup)}`,
    },
    { label: 'Known of each person', value: percent(kept), note: `Of what asking everything tells.${scales}` },
  ]);
}

/**
 * @param {Designs} designs
 * @param {(design: Design) => void} choose
 */
function divisionTable({ divisions, advised }, choose) {
  const name = newId();
  const radios = divisions.map((design) => h('input', { type: 'radio', name, onchange: () => choose(design) }));
  const rows = divisions.map((design, place) => [
    h('label', { class: 'check' }, radios[place], `${design.length} adaptive, ${design.checks} at random`),
    points(design.margin),
    percent(design.kept),
  ]);
  const table = dataTable(
    'Ways to divide the questions',
    ['Division', { number: 'Margin of error' }, { number: 'Known of each person' }],
    rows,
  );
  const lead = 'Adaptive questions tell most about each person. Those drawn at random make the toplines precise.';
  const summary = h('summary', {}, `Other ways to divide ${counted(totalOf(advised), 'question')}`);
  const node = h('details', {}, summary, h('p', { class: 'muted' }, lead), table);
  /** @param {Design} chosen */
  function mark(chosen) {
    node.hidden = divisions.length < 2 || totalOf(chosen) !== totalOf(advised);
    radios.forEach((radio, place) => (radio.checked = isSameDesign(divisions[place], chosen)));
  }
  return { node, mark };
}

/**
 * @param {Designs} designs
 * @param {Design} first The one to begin with.
 * @param {(design: Design) => void} onChoose
 */
export function designChooser(designs, first, onChoose) {
  const { lengths, advised, respondents } = designs;
  const figures = h('div', { class: 'stack' });
  const slider = h('input', { type: 'range', id: newId(), min: 0, max: lengths.length - 1 });
  slider.oninput = () => choose(lengths[slider.valueAsNumber]);
  const verdict = h('span');
  const charts = [
    tradeChart({
      title: 'Known of each person',
      lead: 'How much of their answers to all the questions you recover. Higher is better.',
      designs: lengths,
      measure: ({ kept }) => 100 * Math.max(kept, 0),
      tickLabel: (tick) => `${tick}%`,
      describe: ({ kept }) => percent(kept),
      series: 1,
      onChoose: choose,
    }),
    tradeChart({
      title: 'Margin of error',
      lead: `In points, on nine shares in ten, with ${counted(respondents, 'respondent')}. Lower is better.`,
      designs: lengths,
      measure: ({ margin }) => margin && 100 * margin,
      tickLabel: (tick) => `±${tick}`,
      describe: ({ margin }) => points(margin),
      series: 3,
      onChoose: choose,
    }),
  ];
  const divisions = divisionTable(designs, choose);

  /** @param {Design} design */
  function choose(design) {
    slider.value = String(
      Math.max(
        0,
        lengths.findLastIndex((other) => totalOf(other) <= totalOf(design)),
      ),
    );
    slider.ariaValueText = `${counted(totalOf(design), 'question')}, ${inMinutes(design.minutes)}, margin ${points(design.margin)}, ${percent(design.kept)} known`;
    const thin = `Only ${percent(design.with_interval)} of the questions would get an interval. Ask more, or plan for more respondents.`;
    fill(figures, figuresOf(design, designs), design.with_interval < ENOUGH_INTERVALS && notice('warn', thin));
    fill(
      verdict,
      isSameDesign(design, advised)
        ? badge('good', 'Recommended')
        : h('span', { class: 'hint' }, `Recommended: ${totalOf(advised)}`),
    );
    for (const part of [...charts, divisions]) part.mark(design);
    onChoose(design);
  }

  choose(first);
  const head = h(
    'div',
    { class: 'row spread' },
    h('label', { for: slider.id }, 'Questions for each respondent'),
    verdict,
  );
  const control = h('div', { class: 'length-slider' }, head, slider);
  const plots = h('div', { class: 'tiles length-charts' }, ...charts.map(({ node }) => node));
  return [
    figures,
    h(
      'section',
      { class: 'card stack' },
      h('h2', { class: 'visually-hidden' }, 'The trade'),
      control,
      plots,
      divisions.node,
    ),
  ];
}
