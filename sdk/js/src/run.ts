import { stringifyJson } from "./api/json.ts";
import type { Stats, Ticket, Timeline } from "./api/types.ts";

/** The stats as this device had them after a number of frames. */
export interface Checkpoint {
  /** How many had been played. */
  frames: number;
  /** Every stat, after the last of them. */
  stats: Stats;
}

/** What a player did. */
export interface Recording {
  /** How many inputs the tape holds. */
  frames: number;
  /** The inputs, in base64. */
  tape: string;
  /** The stats as this device computed them. The server compares them, and never ranks them. */
  claimed?: Stats;
  /** Its pauses and frame timings. A `LiveRun` adds the stamps. */
  timeline?: Timeline;
  /** They go into its replay file, and never to the server. */
  checkpoints?: Checkpoint[];
}

/** A recording and the ticket that it was played on: all that a submission needs. */
export interface RecordedRun extends Recording {
  /** The name of its game. */
  game: string;
  /** The ticket whose seed it started from. */
  ticket: Ticket;
}

/** The least that a replay file holds. */
export interface Take {
  /** An unsigned 64-bit number, in decimal. */
  seed: string;
  /** How many inputs the tape holds. */
  frames: number;
  /** The inputs, in base64. */
  tape: string;
}

/** The text of a file that `reprise verify` reads. */
export function replayFile(run: RecordedRun): string {
  const { game, ticket, frames, tape, claimed: stats, checkpoints } = run;
  const { version, seed } = ticket;
  return stringifyJson({ format: 1, game, version, seed, frames, tape, stats, checkpoints });
}
