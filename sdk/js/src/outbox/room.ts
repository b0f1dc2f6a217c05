import type { Manifest } from "../api/types.ts";
import { randomBytes } from "../random.ts";
import { StorageFullError } from "../storage/errors.ts";
import type { Store } from "../storage/tables.ts";

/** The courier's outbox holds as many. A run that failed counts until it is discarded. */
const MAX_UNRANKED = 500;
/** Few runs are longer, and the padding is written at every start. */
const RESERVED_SECONDS = 3_600;
const MOVES_PER_SECOND = 10;
/** A stamp comes every three. */
const STAMP_BYTES_PER_SECOND = 16;
/** For the run's other rows and the courier's. Chromium frees a value this large at once. */
const BOOKKEEPING_BYTES = 64 << 10;

/** Sets room aside for a run, as padding that no browser can compress. */
export function reserve(store: Store, play: string, manifest: Manifest): Promise<void> {
  const { tick_rate = MOVES_PER_SECOND, input_bits, limits } = manifest;
  const frames = Math.min(limits.max_frames, tick_rate * RESERVED_SECONDS);
  const base64Length = Math.ceil((frames * input_bits) / 6);
  const stamps = Math.ceil(frames / tick_rate) * STAMP_BYTES_PER_SECOND;
  const padding = randomBytes(base64Length + stamps + BOOKKEEPING_BYTES);
  return store.write(async (stored) => {
    const runs = await stored.entries("runs");
    if (runs.filter(([, { standing }]) => standing.state !== "accepted").length >= MAX_UNRANKED) {
      throw new StorageFullError(`this device already holds ${MAX_UNRANKED} runs without a rank`);
    }
    stored.put("rooms", play, padding);
  });
}

/** A full store counts what a transaction adds and not what it deletes, so the room goes first. */
export async function intoRoom(store: Store, play: string, write: () => Promise<void>) {
  try {
    await write();
  } catch (error) {
    if (!(error instanceof StorageFullError)) throw error;
    await store.write((stored) => stored.delete("rooms", play));
    await write();
  }
}
