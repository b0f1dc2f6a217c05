// All that the SDK stores. Changing the shape of a row needs a new `FORMAT`.

import type { Stats, Ticket, Timeline, Verdict } from "../api/types.ts";
import type { Checkpoint } from "../run.ts";
import type { Database } from "./database.ts";
import type { Layout } from "./indexed-db.ts";

const FORMAT = 1;

export interface Tables {
  /** Under `tokens`: the player's, and then those that it replaced. */
  player: string[];
  /** Under `fence`: the mark of the tab that is the owner. */
  owner: string;
  /** By game and version. */
  books: Book;
  /** By game and challenge: the id of a draw that has had no answer yet. */
  draws: string;
  /** Padding that holds room for a run, by the lock of its play. */
  rooms: Uint8Array;
  /** By ticket, as are `tapes`. */
  runs: RunRow;
  tapes: string;
  courier: Uint8Array;
  telemetry: Uint8Array;
}

export type Store = Database<Tables>;

export function layout(server: string): Layout<Tables> {
  return {
    name: `reprise ${server}`,
    format: FORMAT,
    tables: ["player", "owner", "books", "draws", "rooms", "runs", "tapes", "courier", "telemetry"],
  };
}

export interface HeldTicket extends Ticket {
  /** When it expires by this device's clock, which may be far from the server's. */
  lastsUntil: number;
}

export interface Book {
  game: string;
  version: string;
  /** Newest first. */
  tickets: HeldTicket[];
  /** Stored before it is made, so that asking again gives the same tickets. */
  order?: { id: string; at: number };
  /** The last answer, and whose it was. `short` means that it did not fill the book. */
  renewal?: { at: number; afterMs: number; size: number; short: boolean; token?: string };
}

export interface Problem {
  code: string;
  detail: string;
}

export type Standing =
  /** `play` names the lock that the playing tab holds. */
  | { state: "playing"; play: string }
  | { state: "waiting"; since: number }
  | { state: "accepted"; verdict: Verdict }
  | { state: "refused"; problem: Problem }
  | { state: "expired" };

export interface RunRow {
  game: string;
  ticket: HeldTicket;
  startedAt: number;
  frames: number;
  claimed?: Stats;
  timeline?: Timeline;
  checkpoints?: Checkpoint[];
  standing: Standing;
}
