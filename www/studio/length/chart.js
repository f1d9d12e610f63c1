// One figure of each design, against the time that the design takes.

/** @import { Design } from '../protocol.js' */
import { h, svg } from '../ui/dom.js';

/** Ticks fall on these multiples of a power of ten. */
const ROUND_STEPS = [1, 2, 2.5, 5, 10];

/**
 * From 0 to the first round number at or past `most`.
 * @param {number} most
 * @param {number} count About how many steps.
 */
function roundTicks(most, count) {
  const rough = (most || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * (ROUND_STEPS.find((multiple) => multiple * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil((most || 1) / step - 1e-9) + 1 }, (_, place) => place * step);
}

/** @param {number} value */
const tidy = (value) => String(Number(value.toPrecision(4)));

/**
 * The lines are an SVG that stretches, and all else is HTML, so the words keep their size on any screen.
 * @param {object} chart
 * @param {string} chart.title
 * @param {string} chart.lead
 * @param {Design[]} chart.designs From short to long.
 * @param {(design: Design) => number | null} chart.measure
 * @param {(tick: string) => string} chart.tickLabel
 * @param {(design: Design) => string} chart.describe
 * @param {number} chart.series Which of the colours it has.
 * @param {(design: Design) => void} chart.onChoose
 */
export function tradeChart({ title, lead, designs, measure, tickLabel, describe, series, onChoose }) {
  const known = designs.filter((design) => measure(design) !== null);
  const xTicks = roundTicks(Math.max(...designs.map(({ minutes }) => minutes)), 5);
  const yTicks = roundTicks(Math.max(0, ...known.map((design) => measure(design) ?? 0)), 4);
  const across = (/** @type {number} */ minutes) => (100 * minutes) / (xTicks.at(-1) ?? 1);
  const down = (/** @type {number | null} */ value) => 100 - (100 * (value ?? 0)) / (yTicks.at(-1) ?? 1);
  /** @type {(node: HTMLElement, x: number, y: number) => HTMLElement} */
  const at = (node, x, y) => {
    Object.assign(node.style, { left: `${x}%`, top: `${y}%` });
    return node;
  };

  const points = known.map((design) => `${across(design.minutes)},${down(measure(design))}`).join(' ');
  const floor = known.length ? `${across(known[known.length - 1].minutes)},100 ${across(known[0].minutes)},100` : '';
  const lines = svg(
    'svg',
    { viewBox: '0 0 100 100', preserveAspectRatio: 'none' },
    ...yTicks.map((tick) => svg('line', { x1: 0, x2: 100, y1: down(tick), y2: down(tick) })),
    svg('polygon', { points: `${points} ${floor}` }),
    svg('polyline', { points }),
  );
  const marker = h('span', { class: 'trade-marker' });
  const label = h('span', { class: 'trade-label' });

  /** @param {PointerEvent} event */
  function choose(event) {
    if (event.buttons !== 1) return;
    const { left, width } = plot.getBoundingClientRect();
    const distance = (/** @type {Design} */ { minutes }) =>
      Math.abs(across(minutes) - (100 * (event.clientX - left)) / width);
    onChoose(designs.reduce((nearest, design) => (distance(design) < distance(nearest) ? design : nearest)));
  }
  const plot = h(
    'div',
    { class: 'trade-plot', 'aria-hidden': 'true', onpointerdown: choose, onpointermove: choose },
    lines,
    ...yTicks.map((tick) => at(h('span', { class: 'trade-y' }, tickLabel(tidy(tick))), 0, down(tick))),
    ...xTicks.map((tick) => at(h('span', { class: 'trade-x' }, tidy(tick)), across(tick), 100)),
    ...known.map((design) => at(h('span', { class: 'trade-dot' }), across(design.minutes), down(measure(design)))),
    marker,
    label,
  );
  plot.style.setProperty('--series', `var(--series-${series})`);
  const caption = h('figcaption', {}, h('h3', {}, title), h('p', { class: 'hint' }, lead));
  const axis = h('p', { class: 'hint trade-axis', 'aria-hidden': 'true' }, 'Minutes for each respondent');

  return {
    node: h('figure', { class: 'trade' }, caption, plot, axis),
    /** @param {Design} design */
    mark(design) {
      const value = measure(design);
      for (const node of [marker, label]) {
        node.hidden = value === null;
        at(node, across(design.minutes), Math.max(0, down(value)));
      }
      label.textContent = describe(design);
    },
  };
}
