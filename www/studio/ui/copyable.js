import { button } from './controls.js';
import { h } from './dom.js';
import { toast } from './toast.js';

/**
 * Text to take elsewhere, with a Copy button.
 * @param {string} name Such as "the link".
 * @param {string} text
 */
export function copyable(name, text) {
  const shown = h('pre', { tabindex: 0, role: 'group', 'aria-label': name }, text);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      toast(`Copied ${name}.`);
    } catch {
      // The clipboard needs HTTPS, and permission.
      getSelection()?.selectAllChildren(shown);
      toast('It is selected. Press Ctrl+C, or ⌘C, to copy it.', { tone: 'info' });
    }
  }
  const copyButton = button('Copy', copy, { icon: 'copy' });
  copyButton.ariaLabel = `Copy ${name}`;
  return h('div', { class: 'copyable' }, shown, copyButton);
}
