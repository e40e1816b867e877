import type { DeviceStorage, Shelf } from "../uplink/storage.ts";
import { tabClaim } from "./tab-claim.ts";

type ShelfName = "outbox" | "commands" | "art";

function openDatabase(name: string, shelves: ShelfName[]): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, 1);
    request.onupgradeneeded = () => {
      for (const shelf of shelves) request.result.createObjectStore(shelf);
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function databaseShelf(database: Promise<IDBDatabase>, name: ShelfName): Shelf {
  /** Resolves to what `use` returns, once its requests are committed. */
  async function transact<T>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => T): Promise<T> {
    const durability = name === "commands" ? "strict" : "relaxed";
    const transaction = (await database).transaction(name, mode, { durability });
    const result = use(transaction.objectStore(name));
    // Commit now: an automatic commit waits for this worker's next task, and a reload may end the worker first.
    transaction.commit();
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(result);
      transaction.onabort = () => reject(transaction.error);
    });
  }
  return {
    async entries() {
      const { keys, values } = await transact("readonly", (store) => ({
        keys: store.getAllKeys(),
        values: store.getAll(),
      }));
      return keys.result.map((key, i) => [String(key), values.result[i]]);
    },
    keys: async () => (await transact("readonly", (store) => store.getAllKeys())).result.map(String),
    get: async (key) => (await transact("readonly", (store) => store.get(key))).result,
    add: (key, value) =>
      transact("readwrite", (store) => store.add(value, key)).then(
        () => true,
        (error) => (error?.name === "ConstraintError" ? false : Promise.reject(error)),
      ),
    put: (key, value) => transact("readwrite", (store) => void store.put(value, key)),
    delete: (key) => transact("readwrite", (store) => void store.delete(key)),
  };
}

export function databaseStorage(name: string): DeviceStorage {
  const database = openDatabase(name, ["outbox", "commands"]);
  // Art has its own database, so that writing a large asset never holds up the outbox.
  const artDatabase = openDatabase(`${name}/art`, ["art"]);
  const tabs = new BroadcastChannel(name);
  return {
    outbox: databaseShelf(database, "outbox"),
    commands: databaseShelf(database, "commands"),
    art: databaseShelf(artDatabase, "art"),
    claim: tabClaim(tabs),
    async close() {
      tabs.close();
      for (const one of await Promise.all([database, artDatabase])) one.close();
    },
  };
}
