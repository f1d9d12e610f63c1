// Passing messages, in a corner.

import { isCancelled } from './cancelled.js';
import { button, iconButton } from './controls.js';
import { h } from './dom.js';
import { messageOf } from './format.js';
import { icon } from './icons.js';
import { TONE_ICONS } from './layout.js';

/** Long enough to read a sentence and reach its button. */
const SHOWN_MS = 6000;

/** The frame puts this in the page. */
export const toasts = h('div', { class: 'toasts', role: 'region', 'aria-label': 'Messages', 'aria-live': 'polite' });

/**
 * A bad one stays until it is dismissed. Any other gives way to the next.
 * @param {string} text
 * @param {{ tone?: import('./layout.js').Tone, action?: { label: string, run: () => unknown } }} [options]
 */
export function toast(text, { tone = 'good', action } = {}) {
  for (const earlier of toasts.querySelectorAll('.message')) {
    if (!earlier.matches('.bad') || earlier.querySelector('p')?.textContent === text) earlier.remove();
  }
  const act = () => {
    node.remove();
    return action?.run();
  };
  /** @type {HTMLElement} */
  const node = h(
    'div',
    { class: `toast message ${tone}` },
    icon(TONE_ICONS[tone]),
    h('p', { class: 'grow' }, text),
    action && button(action.label, act),
    iconButton('close', 'Dismiss', () => node.remove()),
  );
  toasts.append(node);
  if (tone !== 'bad') setTimeout(() => node.remove(), SHOWN_MS);
}

export function clearToasts() {
  for (const message of toasts.querySelectorAll('.message')) message.remove();
}

/**
 * Says what went wrong. Work that was cancelled needs no word.
 * @param {unknown} error
 */
export function showError(error) {
  if (!isCancelled(error)) toast(messageOf(error), { tone: 'bad' });
}
