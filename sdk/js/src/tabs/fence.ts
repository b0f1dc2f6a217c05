import type { Reading } from "../storage/database.ts";
import { StorageError } from "../storage/errors.ts";
import type { Store, Tables } from "../storage/tables.ts";

/**
 * The store as its owner uses it. A tab that thaws may go on before it hears that its lock was taken,
 * so each transaction first checks that no later owner has drawn a number, and calls `onDeposed` if one has.
 */
export function fenced(store: Store, onDeposed: () => void): Store {
  let drawn: Promise<number> | undefined;

  function number(): Promise<number> {
    drawn ??= store
      .write(async (stored) => {
        const next = ((await stored.get("owner", "fence")) ?? 0) + 1;
        stored.put("owner", "fence", next);
        return next;
      })
      .catch((error) => {
        drawn = undefined;
        throw error;
      });
    return drawn;
  }

  async function guarded<Access extends Reading<Tables>, T>(
    work: (stored: Access) => T | Promise<T>,
  ) {
    const own = await number();
    return async (stored: Access) => {
      if ((await stored.get("owner", "fence")) === own) return work(stored);
      onDeposed();
      throw new StorageError("another tab has taken over");
    };
  }

  return {
    read: async (work) => store.read(await guarded(work)),
    write: async (work) => store.write(await guarded(work)),
    close() {},
  };
}
