// The way into a page that needs the token.

import { fill, h } from '../page/dom.js';
import { secretForm } from '../page/panel.js';
import { keepToken, keptToken } from './admin.js';

/**
 * Takes the token from the address or the session, or else asks for it.
 * @param {string} title
 * @param {() => Promise<Node>} load Gives the page's content, or throws an error that is fit to show.
 */
export async function openWithToken(title, load) {
  const main = /** @type {HTMLElement} */ (document.querySelector('main'));
  /** @param {string} token */
  const signIn = async (token) => {
    keepToken(token);
    try {
      fill(main, await load());
      return '';
    } catch (error) {
      return /** @type {Error} */ (error).message;
    }
  };
  addEventListener('hashchange', () => location.reload());
  const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? keptToken();
  // The address may be copied, or seen on a shared screen.
  history.replaceState(null, '', location.pathname);
  const fault = token && (await signIn(token));
  if (token && !fault) return;
  const form = secretForm(
    title,
    'Token',
    {},
    signIn,
    h('span', { class: 'muted' }, 'It is in the study’s token file.'),
  );
  fill(/** @type {Element} */ (form.querySelector('.fault')), fault);
  fill(main, form);
}
