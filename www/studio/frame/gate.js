// The way into a studio that needs the token.

import { isKind } from '../backend/backend.js';
import { keepToken, keptToken } from '../backend/token.js';
import { field, showFault } from '../ui/controls.js';
import { fill, h } from '../ui/dom.js';
import { messageOf } from '../ui/format.js';
import { brand } from './brand.js';

/** Moves a token out of the address, which may be copied, or seen on a shared screen. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  keepToken(token);
  history.replaceState(null, '', location.pathname);
}

/**
 * Asks for the token until `enter` succeeds with it.
 * @template T
 * @param {() => Promise<T>} enter
 * @returns {Promise<T>}
 */
export async function passGate(enter) {
  let fault;
  try {
    if (keptToken()) return await enter();
  } catch (error) {
    fault = error;
  }
  const input = h('input', { type: 'password', autocomplete: 'current-password', required: true });
  // The token may be right, and the server down.
  if (!isKind(fault, 'BadToken')) input.value = keptToken() ?? '';
  const form = h(
    'form',
    { class: 'card stack' },
    brand(),
    h('h1', {}, 'Sign in'),
    field('Token', input, 'It is in the study’s token file, and in the address that askfew printed.'),
    h('button', { class: 'button primary' }, 'Open'),
  );
  fill(document.body, h('main', { class: 'gate' }, form));
  showFault(input, fault ? messageOf(fault) : '');
  input.focus();
  return new Promise((resolve) => {
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      keepToken(input.value);
      enter().then(resolve, (error) => showFault(input, messageOf(error)));
    });
  });
}
