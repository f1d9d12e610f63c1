// The studio: the researcher's app.

import { loadCore } from './studio/backend/browser.js';
import { App } from './studio/frame/app.js';
import { passGate, takeTokenFromAddress } from './studio/frame/gate.js';
import { browserPlace, serverPlace } from './studio/frame/places.js';
import { currentRoute, noteAddress } from './studio/frame/route.js';
import { showError } from './studio/ui/toast.js';

/** The collector's older pages, which are now parts of the studio. */
const PAGES = new Map([
  ['researcher', ['results']],
  ['review', ['results', 'crowd']],
]);

function runInBrowser() {
  loadCore();
  const app = new App(browserPlace);
  app.open(browserPlace.open());
  app.show();
  // With no service worker, as on plain HTTP, the studio only needs the network to load.
  navigator.serviceWorker?.register('studio-offline.js').catch(() => {});
}

async function runOnServer() {
  takeTokenFromAddress();
  addEventListener('hashchange', () => location.hash.startsWith('#token=') && location.reload());
  const page = PAGES.get(location.pathname.replace(/.*\/|\.html$/g, ''));
  if (page && !currentRoute().length) noteAddress(...page);
  const study = await passGate(serverPlace.open);
  const app = new App(serverPlace);
  await app.open(Promise.resolve(study));
  app.show();
}

// Whatever a button or a field fails to do is said, and never lost in the console.
addEventListener('unhandledrejection', (event) => {
  showError(event.reason);
  const isExpected = event.reason?.kind || event.reason?.name === 'AbortError';
  if (isExpected) event.preventDefault();
});
// A file that misses a drop zone would take the studio's place in the tab.
for (const type of ['dragover', 'drop']) {
  addEventListener(type, (event) => {
    const hasFiles = /** @type {DragEvent} */ (event).dataTransfer?.types.includes('Files');
    if (hasFiles && !(event.target instanceof HTMLInputElement)) event.preventDefault();
  });
}

if (document.documentElement.dataset.backend === 'server') runOnServer();
else runInBrowser();
