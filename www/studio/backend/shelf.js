// The studies that a browser keeps, in IndexedDB.

import { StudioError } from './backend.js';

/**
 * @typedef {{ key: string, title: string, pilot?: string | null, isPublished?: boolean, saved: number }} Entry
 *   A study, and when it changed.
 */
/** @typedef {{ path: string, stamp: string, content: Blob }} StoredFile Each write has a new stamp. */
/** @typedef {{ path: string, stamp: string, content: Blob | null }} FileChange No content removes the file. */

const DATABASE = 'askfew-studio';
const DATABASE_VERSION = 1;

/** @type {Promise<IDBDatabase> | undefined} */
let connection;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function connect() {
  const request = indexedDB.open(DATABASE, DATABASE_VERSION);
  request.onupgradeneeded = () => {
    request.result.createObjectStore('studies', { keyPath: 'key' });
    request.result.createObjectStore('files');
  };
  const database = await resultOf(request);
  database.onversionchange = () => {
    database.close();
    connection = undefined;
  };
  return database;
}

/**
 * Does all of the work or none, and waits until it is on the disk.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(studies: IDBObjectStore, files: IDBObjectStore) => Promise<T>} work
 */
async function transact(mode, work) {
  /** @type {IDBTransaction | undefined} */
  let transaction;
  try {
    const begun = (await (connection ??= connect())).transaction(['studies', 'files'], mode, { durability: 'strict' });
    transaction = begun;
    const ended = new Promise((resolve, reject) => {
      begun.oncomplete = resolve;
      begun.onabort = () => reject(begun.error);
    });
    const [result] = await Promise.all([work(begun.objectStore('studies'), begun.objectStore('files')), ended]);
    return result;
  } catch (error) {
    abandon(transaction);
    if (error instanceof StudioError) throw error;
    // A browser may close the connection at any time.
    connection = undefined;
    throw storeFault(error);
  }
}

/** @param {IDBTransaction | undefined} transaction */
function abandon(transaction) {
  try {
    transaction?.abort();
  } catch {
    // It has ended already.
  }
}

/** @param {unknown} error */
function storeFault(error) {
  const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
  const message = isFull
    ? 'This browser’s storage is full. Free some disk space, or delete a study that you have saved as a zip.'
    : 'This browser would not store the study. Free some disk space, and allow this site to keep data.';
  return new StudioError('StoreFailed', message);
}

/**
 * Files are keyed by study and path, and any list sorts after any text.
 * @param {string} key
 */
const allOf = (key) => IDBKeyRange.bound([key], [key, []]);

/** @returns {Promise<Entry[]>} The latest first. */
export async function listStudies() {
  const entries = await transact('readonly', (studies) => resultOf(studies.getAll()));
  return entries.sort((a, b) => b.saved - a.saved);
}

/**
 * @param {string} key
 * @returns {Promise<StoredFile[]>}
 */
export const readFiles = (key) => transact('readonly', (_, files) => resultOf(files.getAll(allOf(key))));

/**
 * Stores the changes, unless one of those files is no longer as it was read.
 * @param {string} key
 * @param {StoredFile[]} read
 * @param {FileChange[]} changes
 * @returns {Promise<boolean>} Whether they were stored.
 */
export function writeFiles(key, read, changes) {
  const stamps = new Map(read.map((file) => [file.path, file.stamp]));
  return transact('readwrite', async (studies, files) => {
    const entry = await resultOf(studies.get(key));
    const wasDeleted = !entry && read.length > 0;
    const present = await Promise.all(changes.map(({ path }) => resultOf(files.get([key, path]))));
    if (wasDeleted || changes.some(({ path }, place) => present[place]?.stamp !== stamps.get(path))) return false;
    for (const change of changes) {
      if (change.content) files.put(change, [key, change.path]);
      else files.delete([key, change.path]);
    }
    studies.put({ title: 'Survey', ...entry, key, saved: Date.now() });
    return true;
  });
}

/**
 * Keeps the names for the list of studies, which shows before the core has loaded.
 * @param {string} key
 * @param {import('../protocol.js').Overview} overview
 */
export const noteOverview = (key, { title, pilot, versions }) =>
  transact('readwrite', async (studies) => {
    const entry = await resultOf(studies.get(key));
    const noted = { ...entry, title, pilot, isPublished: versions.length > 0 };
    if (entry && JSON.stringify(noted) !== JSON.stringify(entry)) studies.put(noted);
  });

/** @param {string} key */
export const deleteStudy = (key) =>
  transact('readwrite', async (studies, files) => {
    studies.delete(key);
    files.delete(allOf(key));
  });
