import type { Settled } from "../engine/courier.ts";
import type { Schema } from "../engine/pipe.ts";

/** What can come of submitting a run: acceptance, no answer, and the server's codes. */
const RUN_OUTCOMES =
  `accepted unreachable unauthenticated ticket_not_found not_your_ticket too_large
  invalid_input ticket_spent ticket_expired too_fast busy invalid_encoding hash_mismatch trapped
  out_of_fuel frames_after_end result_mismatch timed_out worker_failed rate_limited`.split(/\s+/);

/** Those of the native client's events that a courier with no links can have. */
export const OUTBOX_SCHEMA: Schema = {
  time: { sends_delivered: ["timed", "resumed"] },
  count: {
    sends_ended: ["rejected"],
    sends_failed: ["cancelled", "expired", "corrupt"],
    sends_refused: ["outbox_full"],
    store_faults: ["corrupt", "failed"],
    runs_submitted: RUN_OUTCOMES,
  },
  watch: ["outbox"],
};

export interface Sink {
  emit(kind: string, reason: string, value?: number): void;
  depth(queue: string, depth: number): void;
}

/** Follows the outbox's messages from their send to their terminal event. */
export class Reporter {
  readonly #sink: Sink | undefined;
  readonly #startedAt = Date.now();
  readonly #sentAt = new Map<string, number>();

  constructor(sink: Sink | undefined) {
    this.#sink = sink;
  }

  sent(key: string, taken: boolean): void {
    if (!taken) this.#sink?.emit("sends_refused", "outbox_full");
    else if (!this.#sentAt.has(key)) this.#sentAt.set(key, Date.now());
  }

  submitted(outcome: string): void {
    if (RUN_OUTCOMES.includes(outcome)) this.#sink?.emit("runs_submitted", outcome);
  }

  storeFailed(): void {
    this.#sink?.emit("store_faults", "failed");
  }

  /** Only what is on disk is counted, so an ending that a failed commit undoes is not. */
  committed(endings: Settled[], depth: number): void {
    for (const ending of endings) this.#settled(ending);
    if (depth > 0) this.#sink?.depth("outbox", depth);
  }

  #settled({ key, ending }: Settled): void {
    const sentAt = this.#sentAt.get(key);
    this.#sentAt.delete(key);
    const ms = Date.now() - (sentAt ?? this.#startedAt);
    if (ending === "delivered")
      this.#sink?.emit("sends_delivered", sentAt ? "timed" : "resumed", ms);
    else this.#sink?.emit(ending === "rejected" ? "sends_ended" : "sends_failed", ending, ms);
    if (ending === "corrupt") this.#sink?.emit("store_faults", "corrupt");
  }
}
