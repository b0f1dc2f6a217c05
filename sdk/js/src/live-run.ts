import { intoRoom } from "./outbox/room.ts";
import * as rows from "./outbox/rows.ts";
import type { Runs } from "./outbox/runs.ts";
import { randomBytes } from "./random.ts";
import type { Recording } from "./run.ts";
import type { RunRow, Store } from "./storage/tables.ts";
import type { Lock } from "./tabs/locks.ts";
import { every, ignore, SECOND } from "./waiting.ts";
import type { Witness } from "./witness.ts";

/** The most that a crash loses. */
export const SAVE_INTERVAL_MS = 3 * SECOND;

type TicketKind = "fresh" | "stocked" | "challenge";

/** A run that has its seed, and is not over. */
export type LiveRun = {
  /** What to start the game with: an unsigned 64-bit number, in decimal. */
  seed: string;
  /**
   * Stores what has been played, to be submitted if this tab never finishes the run. It also has the
   * server stamp it, so a run that is saved every few seconds as it is played can be `witnessed`.
   */
  save(recording: Recording): Promise<void>;
  /** Saves every few seconds, until the run is over. */
  autosave(recording: () => Recording): void;
  /** Resolves once the run is stored, and so will be sent. If it rejects, it can be called again. */
  finish(recording: Recording): Promise<void>;
  /** Gives the run up as a crash would: what was last saved is submitted. */
  abandon(): void;
} & (
  | {
      /** Where its ticket came from. */
      kind: TicketKind;
      /** Its id in `Reprise.runs`, and on the server. */
      id: string;
    }
  | {
      /** There was no ticket, so nothing is stored or ranked. */
      kind: "practice";
      /** It is in no list. */
      id?: undefined;
      /** Why no ticket could be drawn. */
      cause: unknown;
    }
);

export function practice(cause: unknown): LiveRun {
  const seed = String(new DataView(randomBytes(8).buffer).getBigUint64(0));
  const nothing = async () => {};
  const idle = { save: nothing, autosave: ignore, finish: nothing, abandon: ignore };
  return { kind: "practice", cause, seed, ...idle };
}

interface Play {
  name: string;
  lock: Lock;
  store: Store;
  runs: Runs;
  closed: AbortSignal;
  witness?: Witness;
}

export function ranked(kind: TicketKind, row: RunRow, play: Play): LiveRun {
  const { name, lock, store, runs, closed, witness } = play;
  const { id, seed } = row.ticket;
  const over = new AbortController();
  let isFinished = false;

  function abandon() {
    over.abort();
    lock.release();
  }
  closed.addEventListener("abort", abandon, { signal: over.signal });

  const stamped = (recording: Recording) => witness?.attach(recording) ?? recording;
  const keep = (recording: Recording) =>
    runs.change(async (stored) => {
      const current = await stored.get("runs", id);
      if (current?.standing.state === "playing") rows.record(stored, row, stamped(recording));
    });

  function save(recording: Recording) {
    if (!over.signal.aborted) witness?.see(recording);
    return keep(recording);
  }

  async function finish(recording: Recording) {
    if (isFinished) return;
    if (over.signal.aborted) throw new Error("the run was abandoned, or the SDK closed");
    const closing = witness?.close(recording);
    // The tab may be closed during the wait.
    if (closing) await Promise.all([closing, keep(recording).catch(ignore)]);
    await intoRoom(store, name, () =>
      runs.change(async (stored) => {
        // It is missing if the site's data was cleared in mid-run.
        const { standing } = (await stored.get("runs", id)) ?? row;
        if (standing.state === "playing")
          rows.record(stored, rows.waiting(row), stamped(recording));
        stored.delete("rooms", name);
      }),
    );
    isFinished = true;
    abandon();
  }

  const autosave = (recording: () => Recording) =>
    every(SAVE_INTERVAL_MS, over.signal, () => void save(recording()).catch(ignore));
  return { kind, id, seed, save, autosave, finish, abandon };
}
