import type { Client } from "./api/client.ts";
import type { Recording } from "./run.ts";
import { ignore, within } from "./waiting.ts";

/** A stamp that takes longer may bear a time that spoils the run. */
const TIMEOUT_MS = 1_500;
/** A submission has room for a stamp for each two seconds of play, up to the server's limit. */
const [MIN_SECONDS_APART, MAX_STAMPS] = [2, 4_096];

/** Has the server stamp a fresh ticket's tape as it grows. It never fails. */
export class Witness {
  readonly #client: Client;
  readonly #ticket: string;
  readonly #minFrames: number;
  readonly #stamps: string[] = [];
  #askedFrames = 0;
  #stampedFrames = 0;
  #wasAnswered = true;

  constructor(client: Client, ticket: string, tickRate: number) {
    this.#client = client;
    this.#ticket = ticket;
    this.#minFrames = MIN_SECONDS_APART * tickRate;
  }

  see(recording: Recording): void {
    if (recording.frames - this.#askedFrames >= this.#minFrames) void this.#ask(recording);
  }

  /**
   * With a stamp for the whole tape, a run keeps its level through a slow upload or a busy server.
   * Gives nothing if there is nothing to wait for, as when the server has stopped answering.
   */
  close(recording: Recording): Promise<void> | undefined {
    const isWanted = recording.frames >= Math.max(this.#stampedFrames + 1, this.#minFrames);
    return isWanted && this.#wasAnswered ? this.#ask(recording) : undefined;
  }

  attach(recording: Recording): Recording {
    if (this.#stamps.length === 0) return recording;
    return { ...recording, timeline: { ...recording.timeline, stamps: [...this.#stamps] } };
  }

  async #ask(recording: Recording): Promise<void> {
    const { frames } = recording;
    this.#askedFrames = frames;
    const stamp = await within(TIMEOUT_MS, this.#client.stamp(this.#ticket, recording)).catch(
      ignore,
    );
    this.#wasAnswered = stamp !== undefined;
    if (!stamp || frames <= this.#stampedFrames || this.#stamps.length >= MAX_STAMPS) return;
    this.#stamps.push(stamp);
    this.#stampedFrames = frames;
  }
}
