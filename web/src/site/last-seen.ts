// What the server last said, kept for when it cannot be asked.

import { ApiError } from "@reprise/sdk";
import { indexedDatabase } from "../../../sdk/js/src/storage/indexed-db.ts";

/** How long a network that neither works nor fails may hold up a page that has a copy. */
const PATIENCE_MS = 4_000;
/** Twice a stocked ticket's life, so that a game's version outlasts its tickets. */
const LIFETIME_MS = 60 * 86_400_000;

export interface Seen<T> {
  value: T;
  /** Present if it is a copy. */
  seenAt?: number;
}

// A copy is a convenience, so no failure to keep or read one is anybody's concern.
const shrug = () => undefined;
const opened = indexedDatabase<{ values: unknown; times: number }>({
  name: "reprise site",
  format: 1,
  tables: ["values", "times"],
}).catch(shrug);

/** The server's answer, or else the last one. Its word that something is gone stands. */
export async function recall<T>(key: string, fetch: () => Promise<T>): Promise<Seen<T>> {
  const fresh = fetch().then(async (value) => {
    await keep(key, value).catch(shrug);
    return { value };
  });
  const copyOrFailure = fresh.catch(async (error) => {
    const copy =
      error instanceof ApiError && error.status === 404 ? undefined : await copyOf<T>(key);
    if (copy) return copy;
    throw error;
  });
  const tired = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  return (await Promise.race([copyOrFailure, tired])) ?? (await copyOf<T>(key)) ?? copyOrFailure;
}

export async function copyOf<T>(key: string): Promise<Seen<T> | undefined> {
  const [value, seenAt] =
    (await (
      await opened
    )
      ?.read((stored) => Promise.all([stored.get("values", key), stored.get("times", key)]))
      .catch(shrug)) ?? [];
  return seenAt === undefined ? undefined : { value: value as T, seenAt };
}

async function keep(key: string, value: unknown): Promise<void> {
  await (await opened)?.write(async (stored) => {
    for (const [other, seenAt] of await stored.entries("times")) {
      if (Date.now() - seenAt < LIFETIME_MS) continue;
      stored.delete("values", other);
      stored.delete("times", other);
    }
    stored.put("values", key, value);
    stored.put("times", key, Date.now());
  });
}
