/** @import { ControlMaker } from './index.js' */
import { rangeOf } from '../../engine/reply.js';
import { h } from '../dom.js';
import { STEP_TOLERANCE, inputAttributes } from './typed.js';

/** A slider of fractions moves smoothly with this many steps. */
const FEWEST_FINE_STEPS = 50;
const MOST_DECIMALS = 12;

/**
 * Whole numbers if the range has several, else the largest power of ten that is fine enough and lands on both ends.
 * @param {number} range
 */
function defaultStep(range) {
  for (let decimals = 0; decimals <= MOST_DECIMALS; decimals++) {
    const steps = Math.round(range * 10 ** decimals);
    const lands = Math.abs(range * 10 ** decimals - steps) <= STEP_TOLERANCE;
    if (lands && steps >= (decimals ? FEWEST_FINE_STEPS : 2)) return Number(`1e-${decimals}`);
  }
  return 'any';
}

/** @type {ControlMaker} */
export function sliderControl(question, words, name, draft) {
  const [min, max] = rangeOf(question);
  const step = question.step ?? defaultStep(max - min);
  const input = h('input', { ...inputAttributes(name), type: 'range', min, max, step, value: (min + max) / 2 });
  const reading = h('div', { class: 'reading', 'aria-hidden': 'true' });
  const ends = [min, max].map((end, place) => h('span', {}, words.say(question.labels?.[place]) || String(end)));
  const node = h('div', { class: 'slider' }, reading, input, h('div', { class: 'ends', id: `${name}-ends` }, ...ends));
  // A slider always has a value, so it counts as an answer only once it has been touched.
  let touched = false;
  /** @param {boolean} isTouched */
  const mark = (isTouched) => {
    touched = isTouched;
    node.classList.toggle('untouched', !touched);
    reading.textContent = touched ? input.value : words.phrase('slide');
    input.setAttribute('aria-valuetext', reading.textContent);
  };
  input.addEventListener('input', () => mark(true));
  // A finger on the handle moves nothing and gives no click, yet it chooses the middle.
  for (const type of ['click', 'pointerup']) {
    input.addEventListener(type, () => touched || input.dispatchEvent(new Event('input', { bubbles: true })));
  }
  if (typeof draft === 'number') input.value = String(draft);
  mark(typeof draft === 'number');
  return {
    node,
    read: () => (touched ? Math.min(Math.max(input.valueAsNumber, min), max) : null),
    clear: () => mark(false),
  };
}
