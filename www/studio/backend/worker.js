// Runs the core, off the page's thread. It stores nothing, so ending it at any moment harms nothing.

/** @import { FileChange, StoredFile } from './shelf.js' */
/** @import { Answer, Failure, Request } from '../protocol.js' */
import init, { Core } from '../core.js';
import { newStamp } from './stamp.js';

/** @typedef {{ key: string, files: StoredFile[], request: Request, uploads: File[] }} Job */
/** @typedef {{ answer: Answer, changes: FileChange[], download: Blob | null }} Finished */
/** @typedef {{ progress: number } | { failure: Failure } | Finished} Report */

/** The page's address for this file names the build, and the core must be of the same one. */
const BUILD_QUERY = location.search;

/** @type {{ key: string, core: Core, stamps: Map<string, string> } | undefined} */
let loaded;

/** @param {Report} report */
const tell = (report) => postMessage(report);

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(name + BUILD_QUERY);
  if (!response.ok) throw new Error(`${name} answered ${response.status}`);
  return response;
}

async function loadKit() {
  const [kit] = await Promise.all([
    fetched('studio-kit.zip').then(bytesOf),
    fetched('studio-core.wasm').then((response) => init({ module_or_path: response })),
  ]);
  return kit;
}

/** @param {Blob | Response} source */
const bytesOf = async (source) => new Uint8Array(await source.arrayBuffer());

/**
 * Brings the core's files in line with the stored ones, which another tab may have changed.
 * @param {Uint8Array} kit
 * @param {Job} job
 */
async function synchronise(kit, { key, files }) {
  if (loaded?.key !== key) {
    loaded?.core.free();
    loaded = { key, core: new Core(kit), stamps: new Map() };
  }
  const { core, stamps } = loaded;
  const stored = new Set(files.map((file) => file.path));
  for (const path of stamps.keys()) {
    if (stored.has(path)) continue;
    core.removeFile(path);
    stamps.delete(path);
  }
  for (const { path, stamp, content } of files) {
    if (stamps.get(path) === stamp) continue;
    core.setFile(path, await bytesOf(content));
    stamps.set(path, stamp);
  }
  return loaded;
}

/**
 * @param {Uint8Array} kit
 * @param {Job} job
 * @returns {Promise<Report>}
 */
async function perform(kit, job) {
  const { core, stamps } = await synchronise(kit, job);
  const uploads = await Promise.all(job.uploads.map(async (file) => ({ name: file.name, bytes: await bytesOf(file) })));
  const done = core.call(job.request, uploads, (progress) => tell({ progress }));
  if ('failure' in done) return done;
  const changes = [...done.files].map(([path, bytes]) => ({
    path,
    stamp: newStamp(),
    content: bytes && new Blob([bytes]),
  }));
  // If the page fails to store these, the next job's stamps will differ, and the old files come back.
  for (const { path, stamp } of changes) stamps.set(path, stamp);
  return { answer: done.answer, changes, download: done.download && new Blob([done.download]) };
}

/**
 * @param {unknown} error
 * @returns {Failure}
 */
function failureOf(error) {
  if (error instanceof DOMException)
    return { kind: 'Unreadable', message: 'The browser could not read that file. Choose it again.' };
  const message = `The studio stopped, perhaps for want of memory, and changed nothing. (${error})`;
  return { kind: 'Crashed', message };
}

export function serveJobs() {
  const loading = loadKit().catch(() => undefined);
  addEventListener('message', async (event) => {
    const kit = await loading;
    if (!kit) return tell({ failure: { kind: 'Crashed', message: 'The studio did not load. Check the connection.' } });
    tell(await perform(kit, event.data).catch((error) => ({ failure: failureOf(error) })));
  });
}
