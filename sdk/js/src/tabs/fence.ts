import { randomId } from "../random.ts";
import type { Reading } from "../storage/database.ts";
import { StorageError } from "../storage/errors.ts";
import type { Store, Tables } from "../storage/tables.ts";

/**
 * The store as its owner uses it. A tab that thaws may go on before it hears that its lock was taken,
 * so each transaction first checks that its own mark still stands, and calls `onDeposed` if not.
 * The mark is random: a count would start again when the browser clears the site's data.
 */
export function fenced(store: Store, onDeposed: () => void): Store {
  let drawn: Promise<string> | undefined;

  function mark(): Promise<string> {
    drawn ??= store
      .write((stored) => {
        const next = randomId();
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
    const own = await mark();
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
