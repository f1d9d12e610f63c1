// The two places where studies are kept. A folder holds one study, and a browser holds many.

/** @import { CallOptions, Outcome } from '../backend/backend.js' */
/** @import { Start } from '../protocol.js' */
/** @import { Entry } from '../backend/shelf.js' */
import { browserBackend, discardStudy } from '../backend/browser.js';
import { serverBackend } from '../backend/server.js';
import { listStudies } from '../backend/shelf.js';
import { newStamp } from '../backend/stamp.js';
import { Study } from '../study/study.js';

/**
 * @typedef {object} Place
 * @property {'browser' | 'server'} kind
 * @property {() => Promise<Study | undefined>} open Opens the study that this tab works on, if there is one.
 * @property {(start: Start, options: CallOptions) => Promise<Outcome>} start Makes a study, for this tab to work on.
 */

/** @type {Place} */
export const serverPlace = {
  kind: 'server',
  open: () => Study.open(serverBackend),
  start: (start, options) => serverBackend.call({ op: 'start', ...start }, options),
};

const CHOSEN_KEY = 'askfew-study';

/** The key of the study that this tab works on. */
export const chosenKey = () => sessionStorage.getItem(CHOSEN_KEY);

/** @param {string} key */
export const chooseKey = (key) => sessionStorage.setItem(CHOSEN_KEY, key);

/** @param {Entry} entry */
export async function discard({ key }) {
  await discardStudy(key);
  if (key === chosenKey()) sessionStorage.removeItem(CHOSEN_KEY);
}

/** @type {Place} */
export const browserPlace = {
  kind: 'browser',

  async open() {
    const entries = await listStudies();
    const entry = entries.find(({ key }) => key === chosenKey()) ?? entries[0];
    if (!entry) return undefined;
    chooseKey(entry.key);
    return Study.open(browserBackend(entry.key));
  },

  async start(start, options) {
    const key = newStamp();
    const outcome = await browserBackend(key).call({ op: 'start', ...start }, options);
    chooseKey(key);
    // Otherwise a browser that is short of room may clear the store by itself.
    navigator.storage?.persist().catch(() => {});
    return outcome;
  },
};
