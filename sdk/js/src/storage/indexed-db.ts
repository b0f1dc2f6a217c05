import { ignore, SECOND, within } from "../waiting.ts";
import type { Database, Writing } from "./database.ts";
import { StorageError, StorageFullError, StorageNewerError } from "./errors.ts";

/** Opening waits for every tab that has an older format open, and a frozen one never lets go. */
const OPENING_PATIENCE_MS = 10 * SECOND;

export interface Layout<Tables> {
  name: string;
  /** A database of a later format is neither read nor changed. */
  format: number;
  tables: (keyof Tables & string)[];
}

/** `undefined` where IndexedDB is missing, forbidden or silent. It refuses a later format. */
export async function indexedDatabase<Tables>(
  layout: Layout<Tables>,
): Promise<Database<Tables> | undefined> {
  let connection: Promise<IDBDatabase> | undefined;
  let isClosed = false;

  function connect(): Promise<IDBDatabase> {
    if (isClosed) return Promise.reject(new StorageError("the SDK has been closed"));
    connection ??= open(layout).catch((error) => {
      connection = undefined;
      throw error;
    });
    return connection;
  }

  /**
   * A browser closes a connection when the site's data is cleared, and Safari also when the page is
   * put away, at times with no event. Only a transaction that cannot begin is a sure sign.
   */
  async function begin(mode: IDBTransactionMode, mayReopen = true): Promise<IDBTransaction> {
    const current = connect();
    const database = await current;
    try {
      return database.transaction(layout.tables, mode, { durability: "strict" });
    } catch (error) {
      if (!mayReopen) throw error;
      if (connection === current) connection = undefined;
      return begin(mode, false);
    }
  }

  async function transact<T>(
    mode: IDBTransactionMode,
    work: (stored: Writing<Tables>) => T | Promise<T>,
  ): Promise<T> {
    try {
      return await complete(await begin(mode), work);
    } catch (error) {
      throw error instanceof DOMException ? typed(error) : error;
    }
  }

  try {
    await connect();
  } catch (error) {
    if (error instanceof DOMException && error.name === "VersionError") throw typed(error);
    return undefined;
  }
  return {
    read: (work) => transact("readonly", work),
    write: (work) => transact("readwrite", work),
    close() {
      isClosed = true;
      connection?.then((database) => database.close(), ignore);
    },
  };
}

async function open<Tables>({ name, format, tables }: Layout<Tables>) {
  const request = indexedDB.open(name, format);
  request.onupgradeneeded = () => {
    const missing = tables.filter((table) => !request.result.objectStoreNames.contains(table));
    for (const table of missing) request.result.createObjectStore(table);
  };
  const opening = answer(request);
  const database = await within(OPENING_PATIENCE_MS, opening);
  if (!database) {
    // A request cannot be called off, and its connection would hold up the next upgrade.
    opening.then((late) => late.close(), ignore);
    throw new StorageError("this browser's storage does not open; another tab may be holding it");
  }
  database.onversionchange = () => database.close();
  return database;
}

function complete<Tables, T>(
  transaction: IDBTransaction,
  work: (stored: Writing<Tables>) => T | Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const result = (async () => work(tablesOf<Tables>(transaction)))();
    transaction.oncomplete = () => resolve(result);
    transaction.onabort = () => reject(transaction.error ?? new DOMException("it was aborted"));
    result
      .catch((error) => {
        reject(transaction.error ?? error);
        transaction.abort();
      })
      .catch(ignore);
  });
}

function tablesOf<Tables>(transaction: IDBTransaction): Writing<Tables> {
  const store = (table: keyof Tables) => transaction.objectStore(String(table));
  const keys = async (table: keyof Tables) => (await answer(store(table).getAllKeys())).map(String);
  return {
    get: (table, key) => answer(store(table).get(key)),
    keys,
    async entries(table) {
      const [names, rows] = await Promise.all([keys(table), answer(store(table).getAll())]);
      return names.map((name, at) => [name, rows[at]]);
    },
    put: (table, key, row) => void store(table).put(row, key),
    delete: (table, key) => void store(table).delete(key),
  };
}

function answer<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function typed(cause: DOMException): StorageError {
  if (cause.name === "VersionError") {
    const why =
      "this browser holds data from a newer release of Reprise, so the page is out of date";
    return new StorageNewerError(why, { cause });
  }
  return cause.name === "QuotaExceededError"
    ? new StorageFullError("this browser has no room left for the site", { cause })
    : new StorageError(`this browser's storage failed: ${cause.message}`, { cause });
}
