import { inTurn } from "../waiting.ts";
import type { Database, Writing } from "./database.ts";

/** A database that ends with the page or the process. */
export function memoryDatabase<Tables>(): Database<Tables> {
  const tables = new Map<keyof Tables, Map<string, unknown>>();
  const turn = inTurn();

  async function transact<T>(work: (stored: Writing<Tables>) => T | Promise<T>): Promise<T> {
    const drafts = new Map<keyof Tables, Map<string, unknown>>();
    const rows = <Name extends keyof Tables>(name: Name) => {
      const draft = drafts.get(name) ?? new Map(tables.get(name));
      drafts.set(name, draft);
      return draft as Map<string, Tables[Name]>;
    };
    const result = await work({
      get: async (table, key) => rows(table).get(key),
      keys: async (table) => [...rows(table).keys()],
      entries: async (table) => [...rows(table)],
      put: (table, key, row) => void rows(table).set(key, structuredClone(row)),
      delete: (table, key) => void rows(table).delete(key),
    });
    for (const [name, draft] of drafts) tables.set(name, draft);
    return result;
  }

  return {
    read: (work) => turn(() => transact(work)),
    write: (work) => turn(() => transact(work)),
    close() {},
  };
}
