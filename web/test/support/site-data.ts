// All that a browser keeps for an origin, as JSON. Both functions run in a page.

export interface SiteData {
  localStorage: Record<string, string>;
  databases: { name: string; version: number; tables: Record<string, [string, unknown][]> }[];
}

/** Bytes become `{ "$bytes": BASE64 }`, and a bigint `{ "$bigint": DIGITS }`. */
export async function dumpSiteData(): Promise<string> {
  const answer = <T>(request: IDBRequest<T>) =>
    new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
  const data: SiteData = { localStorage: { ...localStorage }, databases: [] };
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await answer(indexedDB.open(name));
    const tables: Record<string, [string, unknown][]> = {};
    for (const table of Array.from(database.objectStoreNames)) {
      const store = database.transaction(table).objectStore(table);
      const [keys, rows] = await Promise.all([answer(store.getAllKeys()), answer(store.getAll())]);
      tables[table] = keys.map((key, at) => [String(key), rows[at]]);
    }
    data.databases.push({ name, version: database.version, tables });
    database.close();
  }
  const plain = (_: string, value: unknown) => {
    if (value instanceof Uint8Array) return { $bytes: btoa(String.fromCharCode(...value)) };
    return typeof value === "bigint" ? { $bigint: String(value) } : value;
  };
  return `${JSON.stringify(data, plain, 2)}\n`;
}

export async function loadSiteData(json: string): Promise<void> {
  const data: SiteData = JSON.parse(json, (_, value) => {
    if (value?.$bigint) return BigInt(value.$bigint);
    if (value?.$bytes === undefined) return value;
    return Uint8Array.from(atob(value.$bytes), (char) => char.charCodeAt(0));
  });
  Object.assign(localStorage, data.localStorage);
  for (const { name, version, tables } of data.databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const [table, rows] of Object.entries(tables)) {
        const store = opening.result.createObjectStore(table);
        for (const [key, row] of rows) store.put(row, key);
      }
    };
    await new Promise((done) => opening.addEventListener("success", done));
    opening.result.close();
  }
}
