// The outboxes' copy in IndexedDB, keyed by id and revision. The database stays at version 1, since a page
// that is already open could not use a later one.

/** @import { QueuedRecord } from './outbox.js' */

const OBJECT_STORE = 'outbox';
/** Storage that hangs must not keep a record from being sent. Some versions of Safari never answer at all. */
const STORAGE_TIMEOUT_MS = 4000;

/**
 * @param {boolean} create Whether to make the database. Looking for old records must leave no trace before consent.
 * @returns {Promise<IDBDatabase>}
 */
function openDatabase(create) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open('askfew', 1);
    request.onupgradeneeded = () => {
      if (create) request.result.createObjectStore(OBJECT_STORE, { keyPath: ['record.id', 'record.revision'] });
      else request.transaction?.abort();
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = (event) => {
      event.preventDefault();
      reject(request.error);
    };
    setTimeout(reject, STORAGE_TIMEOUT_MS);
  });
}

/**
 * Each transaction has its own connection, because iOS closes one that is left open.
 * @template Result
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => Result} work
 * @returns {Promise<Result | undefined>} Nothing if the browser would not do it.
 */
async function transact(mode, work) {
  const writing = mode === 'readwrite';
  for (let tries = writing ? 2 : 1; tries > 0; tries--) {
    let database;
    try {
      database = await openDatabase(writing);
      const transaction = database.transaction(OBJECT_STORE, mode, { durability: 'strict' });
      const result = work(transaction.objectStore(OBJECT_STORE));
      // A page that is frozen on leaving would otherwise hold the store, and the next page would wait for it.
      transaction.commit?.();
      await new Promise((resolve, reject) => {
        Object.assign(transaction, { oncomplete: resolve, onabort: reject });
        setTimeout(reject, STORAGE_TIMEOUT_MS);
      });
      return result;
    } catch {
      // Private browsing, a full disk or a locked store. The outbox carries on from memory.
    } finally {
      database?.close();
    }
  }
  return undefined;
}

/** @param {QueuedRecord} queued */
const coveredBy = ({ record: { id, revision, finished } }) =>
  IDBKeyRange.bound([id, 0], [id, finished ? Infinity : revision]);

/**
 * The records of every study on this origin, in order of id and then revision.
 * @returns {Promise<QueuedRecord[] | undefined>} Nothing if there is no database, or it cannot be read.
 */
export const readStored = async () => (await transact('readonly', (store) => store.getAll()))?.result;

/**
 * Stores records in place of their earlier revisions, and says whether that worked.
 * @param {QueuedRecord[]} records
 */
export async function writeStored(records) {
  const written = await transact('readwrite', (store) => {
    for (const queued of records) {
      store.delete(coveredBy(queued));
      store.put(queued);
    }
    return true;
  });
  return Boolean(written);
}

/** @param {QueuedRecord[]} records */
export const deleteStored = (records) =>
  transact('readwrite', (store) => records.forEach((queued) => store.delete(coveredBy(queued))));
