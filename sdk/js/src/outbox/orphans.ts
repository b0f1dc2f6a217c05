import type { Store } from "../storage/tables.ts";
import type { Acquire } from "../tabs/locks.ts";
import { ignore } from "../waiting.ts";
import * as rows from "./rows.ts";

/**
 * Gives the owner's look-out for plays that end without being finished, as in a crashed tab. Each
 * call waits for the lock of every play that it finds, and then takes over what is left of it.
 */
export function orphanWatch(
  store: Store,
  acquire: Acquire,
  term: AbortSignal,
  onAdopted: () => void,
): () => void {
  const watched = new Set<string>();

  async function adopt(play: string): Promise<void> {
    (await acquire(play, { signal: term })).release();
    // Apart, since a store that is full takes a transaction only if it writes nothing.
    await store.write((stored) => stored.delete("rooms", play));
    await store.write((stored) => rows.adopt(stored, play));
    onAdopted();
  }

  async function look(): Promise<void> {
    const [rooms, runs] = await store.read((it) =>
      Promise.all([it.keys("rooms"), it.entries("runs")]),
    );
    const begun = runs.flatMap(([, { standing }]) => ("play" in standing ? [standing.play] : []));
    for (const play of [...rooms, ...begun]) {
      if (watched.has(play)) continue;
      watched.add(play);
      void adopt(play)
        .catch(ignore)
        .finally(() => watched.delete(play));
    }
  }

  return () => void look().catch(ignore);
}
