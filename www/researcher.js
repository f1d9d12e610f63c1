// The researcher's page.

import { fill, h } from './page/dom.js';
import { secretForm } from './page/panel.js';
import { callAdmin, keepToken, keptToken } from './researcher/admin.js';
import { Dashboard } from './researcher/dashboard.js';

const pageMain = /** @type {HTMLElement} */ (document.querySelector('main'));

/**
 * Says what went wrong, if anything.
 * @param {string} token
 */
async function signIn(token) {
  keepToken(token);
  try {
    fill(pageMain, new Dashboard(await (await callAdmin('progress')).json()).node);
    return '';
  } catch (error) {
    return /** @type {Error} */ (error).message;
  }
}

async function openPage() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? keptToken();
  // The address may be copied, or seen on a shared screen.
  history.replaceState(null, '', location.pathname);
  const fault = token && (await signIn(token));
  if (token && !fault) return;
  const form = secretForm('Researcher’s page', 'Token', {}, signIn, h('span', { class: 'muted' }, 'It is in the study’s token file.'));
  fill(/** @type {Element} */ (form.querySelector('.fault')), fault);
  fill(pageMain, form);
}

addEventListener('hashchange', () => location.reload());
openPage();
