// Buttons and fields, all native controls underneath.

import { isCancelled } from './cancelled.js';
import { h, newId } from './dom.js';
import { icon } from './icons.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./icons.js').IconName} IconName */
/** @typedef {{ kind?: 'primary' | 'quiet' | 'danger', icon?: IconName, disabled?: boolean }} ButtonLook */

/**
 * While an action's promise is pending, more clicks do nothing. If it rejects, the frame shows the error.
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} action
 * @param {ButtonLook} [look]
 */
export function button(label, action, look = {}) {
  /** @param {MouseEvent} event */
  async function onclick(event) {
    if (node.ariaDisabled) return;
    const work = action(event);
    if (!(work instanceof Promise)) return;
    // `disabled` would drop the focus.
    node.ariaDisabled = 'true';
    try {
      await work;
    } catch (error) {
      if (!isCancelled(error)) throw error;
    } finally {
      node.ariaDisabled = null;
    }
  }
  const attributes = { type: 'button', class: `button ${look.kind ?? ''}`, disabled: look.disabled, onclick };
  const node = h('button', attributes, look.icon && icon(look.icon), label);
  return node;
}

/**
 * @param {IconName} name
 * @param {string} label For screen readers, and as a tooltip.
 * @param {(event: MouseEvent) => unknown} action
 */
export function iconButton(name, label, action) {
  const node = button('', action, { kind: 'quiet', icon: name });
  node.classList.add('icon-only');
  node.ariaLabel = label;
  node.title = label;
  return node;
}

/**
 * A link that looks like a button.
 * @param {string} label
 * @param {string} href
 * @param {ButtonLook} [look]
 */
export const linkButton = (label, href, look = {}) =>
  h('a', { class: `button ${look.kind ?? ''}`, href }, look.icon && icon(look.icon), label);

/**
 * A link that looks like a button, and opens a new tab.
 * @param {string} label
 * @param {string} href
 */
export const outsideLink = (label, href) =>
  h('a', { class: 'button', href, target: '_blank', rel: 'noopener' }, icon('external'), label);

/**
 * Gives a control a label, a hint, and a place for `showFault`.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  const id = (control.id ||= newId());
  control.setAttribute('aria-describedby', `${id}-hint ${id}-fault`);
  return h(
    'div',
    { class: 'field' },
    h('label', { for: id }, label),
    control,
    h('p', { class: 'hint', id: `${id}-hint`, hidden: !hint }, hint),
    h('p', { class: 'fault', id: `${id}-fault`, role: 'alert' }),
  );
}

/**
 * Shows an error under a control that is in a `field`, or with no message clears it.
 * @param {HTMLElement} control
 * @param {string} [message]
 */
export function showFault(control, message = '') {
  control.ariaInvalid = message ? 'true' : null;
  const place = control.closest('.field')?.querySelector(':scope > .fault');
  if (place) place.textContent = message;
}

/**
 * @template {string} Value
 * @param {[Value, string][]} options Each value with its label.
 * @param {Value | undefined} chosen
 * @param {(value: Value) => unknown} [onChange]
 */
export function select(options, chosen, onChange) {
  const nodes = options.map(([value, label]) => h('option', { value, selected: value === chosen }, label));
  return h('select', { onchange: (event) => onChange?.(event.target.value) }, ...nodes);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} onChange
 * @param {string} [hint]
 */
export function checkbox(label, checked, onChange, hint) {
  const input = h('input', { type: 'checkbox', checked, onchange: (event) => onChange(event.target.checked) });
  return h('label', { class: 'check' }, input, h('span', {}, label, hint && h('span', { class: 'hint' }, hint)));
}

/**
 * A few choices side by side.
 * @template {string} Value
 * @param {string} label For screen readers.
 * @param {[Value, string][]} options
 * @param {Value} chosen
 * @param {(value: Value) => unknown} onChange
 */
export function segmented(label, options, chosen, onChange) {
  const name = newId();
  const nodes = options.map(([value, text]) => {
    const input = h('input', {
      type: 'radio',
      name,
      value,
      checked: value === chosen,
      onchange: () => onChange(value),
    });
    return h('label', {}, input, text);
  });
  return h('div', { class: 'segmented', role: 'radiogroup', 'aria-label': label }, ...nodes);
}

/**
 * Links to the parts of a screen.
 * @param {string} label For screen readers.
 * @param {{ label: string, href: string, current: boolean }[]} parts
 */
export function tabs(label, parts) {
  const links = parts.map((part) => h('a', { href: part.href, 'aria-current': part.current && 'page' }, part.label));
  return h('nav', { class: 'tabs', 'aria-label': label }, ...links);
}

/**
 * A file input that can be used twice for the same file.
 * @param {{ label: string, accept?: string, multiple?: boolean }} options
 * @param {(files: File[]) => unknown} onFiles
 */
export function fileInput({ label, accept, multiple }, onFiles) {
  const input = h('input', { type: 'file', accept, multiple, 'aria-label': label });
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    input.value = '';
    if (files.length) onFiles(files);
  });
  return input;
}

/**
 * Opens the browser's file dialog, from a click.
 * @param {(files: File[]) => unknown} onFiles
 * @param {string} [accept]
 */
export const chooseFile = (onFiles, accept) => fileInput({ label: 'File', accept }, onFiles).click();

/**
 * A place to drop files on, or to click and choose them.
 * @param {{ label: string, hint: string, accept?: string, multiple?: boolean }} options
 * @param {(files: File[]) => unknown} onFiles
 */
export function dropZone(options, onFiles) {
  const zone = h(
    'div',
    { class: 'drop-zone' },
    h('span', { class: 'emblem' }, icon('upload')),
    h('strong', {}, options.label),
    h('span', { class: 'muted' }, options.hint),
    fileInput(options, onFiles),
  );
  zone.addEventListener('dragenter', () => zone.classList.add('is-over'));
  for (const type of ['dragleave', 'drop']) zone.addEventListener(type, () => zone.classList.remove('is-over'));
  return zone;
}
