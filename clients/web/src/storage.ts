// Keeps a browser's client keys across visits, one for each parameter set.

import { ScytaleError } from "./errors.js";
import { ClientKey } from "./keys.js";
import type { Parameters } from "./signature.js";

const DATABASE = "scytale";
const STORE = "client keys";

/** This site's key for a parameter set, from IndexedDB. The first call makes it. */
export async function storedKey(parameters: Parameters): Promise<ClientKey> {
  const stored = await transact("readonly", (store) => store.get(parameters.hash));
  if (stored) return ClientKey.fromBytes(stored);
  const key = await ClientKey.generate(parameters);
  try {
    await transact("readwrite", (store) => store.add(key.toBytes(), parameters.hash));
  } catch (error) {
    // Another tab was first, and its key may already be in use.
    if (error instanceof DOMException && error.name === "ConstraintError") {
      return storedKey(parameters);
    }
    throw error;
  }
  return key;
}

/** Every key that this site has stored. */
export async function storedKeys(): Promise<ClientKey[]> {
  const files = await transact("readonly", (store) => store.getAll());
  return Promise.all(files.map((file) => ClientKey.fromBytes(file)));
}

/** What was encrypted under the key can then never be decrypted. */
export async function forgetKey(key: ClientKey): Promise<void> {
  await transact("readwrite", (store) => store.delete(key.parameters.hash));
}

/** Resolves once the change is on disk. */
async function transact<T>(
  mode: IDBTransactionMode,
  ask: (store: IDBObjectStore) => IDBRequest<T>,
): Promise<T> {
  const database = await open();
  try {
    const transaction = database.transaction(STORE, mode, { durability: "strict" });
    const request = ask(transaction.objectStore(STORE));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } finally {
    database.close();
  }
}

function open(): Promise<IDBDatabase> {
  return new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open(DATABASE, 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  }).catch((error) => {
    throw new ScytaleError(`a key cannot be stored here: ${error}`, "environment");
  });
}
