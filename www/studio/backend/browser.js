// A study that stays in the browser: the core in a worker, over files in IndexedDB.

/** @import { Backend, CallOptions, Outcome } from './backend.js' */
/** @import { Op, Overview, Request } from '../protocol.js' */
import { Lane } from './lane.js';
import { deleteStudy, noteOverview, readFiles, writeFiles } from './shelf.js';

/** @type {Op[]} */
const LONG_WORK = ['start', 'simulate', 'design_report', 'fit', 'learn', 'rehearse', 'add_records', 'download'];

const mainLane = new Lane();
/** Keeps the screens answering while long work holds the main lane. */
const spareLane = new Lane();
let longJobs = 0;

/** Carries the key of a study that has changed to the other tabs. */
const otherTabs = new BroadcastChannel('askfew-studio');

export const loadCore = () => void mainLane.warm();

/**
 * @param {Lane} lane
 * @param {string} key
 * @param {Request} request
 * @param {CallOptions & { isLong: boolean }} options
 * @returns {Promise<Outcome>}
 */
async function perform(lane, key, request, options) {
  for (;;) {
    const files = await readFiles(key);
    const job = { key, files, request, uploads: options.uploads ?? [] };
    const { answer, changes, download } = await lane.perform(job, options);
    options.signal?.throwIfAborted();
    if (changes.length) {
      // If another tab got there first, the core must see what that one wrote.
      if (!(await writeFiles(key, files, changes))) continue;
      otherTabs.postMessage(key);
    }
    // The list can do with an old title, and a full store must not keep a study from opening.
    if (request.op === 'overview') noteOverview(key, /** @type {Overview} */ (answer.reply)).catch(() => {});
    const file = download && answer.download && new File([download], answer.download.name, answer.download);
    return { ...answer, download: file };
  }
}

/**
 * @param {string} key Names a study on the shelf, or one that `start` is to put there.
 * @returns {Backend}
 */
export const browserBackend = (key) => ({
  kind: 'browser',

  async call(request, options = {}) {
    const isLong = LONG_WORK.includes(request.op);
    const lane = longJobs && !isLong ? spareLane : mainLane;
    longJobs += Number(isLong);
    try {
      return await lane.inTurn(() => perform(lane, key, request, { ...options, isLong }));
    } finally {
      longJobs -= Number(isLong);
    }
  },

  watch(listener, signal) {
    otherTabs.addEventListener('message', (event) => event.data === key && listener(), { signal });
  },
});

/** @param {string} key */
export async function discardStudy(key) {
  await deleteStudy(key);
  otherTabs.postMessage(key);
}
