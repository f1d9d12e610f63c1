import { button } from './controls.js';
import { fill, h, newId } from './dom.js';
import { messageOf } from './format.js';
import { notice } from './layout.js';
import { isCancelled } from './cancelled.js';

/** @typedef {import('./dom.js').Child} Child */

/**
 * A modal form. Gives whether it was accepted. If `onAccept` throws, the dialog shows why and stays open.
 * With no `accept` label it only has Close.
 * @param {{ title: string, accept?: string, danger?: boolean, wide?: boolean, onAccept?: () => unknown }} options
 * @param {Child[]} children
 * @returns {Promise<boolean>}
 */
export function dialog({ title, accept, danger, wide, onAccept }, ...children) {
  const titleId = newId();
  const fault = h('div', { hidden: true });
  const acceptButton = h('button', { class: `button ${danger ? 'danger' : 'primary'}` }, accept);
  const closeButton = button(accept ? 'Cancel' : 'Close', () => node.close());

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (acceptButton.ariaDisabled) return;
    acceptButton.ariaDisabled = 'true';
    try {
      await onAccept?.();
      node.close('accepted');
    } catch (error) {
      fill(fault, notice('bad', messageOf(error))).hidden = isCancelled(error);
    }
    acceptButton.ariaDisabled = null;
  }

  const actions = h('div', { class: 'row dialog-actions' }, closeButton, accept && acceptButton);
  const form = h('form', { class: 'stack', onsubmit }, h('h2', { id: titleId }, title), ...children, fault, actions);
  const node = h('dialog', { class: wide && 'wide', 'aria-labelledby': titleId }, form);
  document.body.append(node);
  node.showModal();
  return new Promise((resolve) => {
    node.addEventListener('close', () => {
      node.remove();
      resolve(node.returnValue === 'accepted');
    });
  });
}

/**
 * @param {{ title: string, text: string, accept: string, danger?: boolean }} options
 */
export const confirm = (options) => dialog(options, h('p', {}, options.text));
