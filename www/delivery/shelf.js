// The outbox's copy in IndexedDB, keyed by id and revision.

/** @import { Parcel } from './outbox.js' */

const SHELF = 'outbox';
/** Storage that hangs must not keep a record from being sent. */
const SHELF_PATIENCE_MS = 4000;

/**
 * @param {boolean} create Whether to make the database. Looking for old records must leave no trace before consent.
 * @returns {Promise<IDBDatabase>}
 */
function openShelf(create) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open('askfew', 1);
    request.onupgradeneeded = () => {
      if (create) request.result.createObjectStore(SHELF, { keyPath: ['record.id', 'record.revision'] });
      else request.transaction?.abort();
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = (event) => {
      event.preventDefault();
      reject(request.error);
    };
    // Some versions of Safari never answer the first request.
    setTimeout(reject, SHELF_PATIENCE_MS);
  });
}

/**
 * Each transaction has its own connection, because iOS closes one that is left open.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} work
 * @returns {Promise<{ result: any } | undefined>} Nothing if the browser would not do it.
 */
async function transact(mode, work) {
  const writing = mode === 'readwrite';
  for (let tries = writing ? 2 : 1; tries > 0; tries--) {
    let database;
    try {
      database = await openShelf(writing);
      const transaction = database.transaction(SHELF, mode, { durability: 'strict' });
      const request = work(transaction.objectStore(SHELF));
      // A page that is frozen on leaving would otherwise hold the store, and the next page would wait for it.
      transaction.commit?.();
      await new Promise((resolve, reject) => {
        Object.assign(transaction, { oncomplete: resolve, onabort: reject });
        setTimeout(reject, SHELF_PATIENCE_MS);
      });
      return request;
    } catch {
      // Private browsing, a full disk or a locked store. The outbox carries on from memory.
    } finally {
      database?.close();
    }
  }
  return undefined;
}

/** @param {Parcel} parcel */
const upToRevision = ({ record: { id, revision } }) => IDBKeyRange.bound([id, 0], [id, revision]);

/** @returns {Promise<Parcel[]>} In order of id, then revision. */
export const shelvedParcels = async () => (await transact('readonly', (store) => store.getAll()))?.result ?? [];

/**
 * Stores a parcel in place of its earlier revisions, and says whether that worked.
 * @param {Parcel} parcel
 */
export async function shelve(parcel) {
  const done = await transact('readwrite', (store) => {
    store.delete(upToRevision(parcel));
    return store.put(parcel);
  });
  return Boolean(done);
}

/** @param {Parcel} parcel */
export const unshelve = (parcel) => transact('readwrite', (store) => store.delete(upToRevision(parcel)));
