import * as v from "valibot";
import * as answers from "./api/answers.ts";
import type { Wait } from "./api/backoff.ts";
import type { Client } from "./api/client.ts";
import { ApiError, ConnectionError, type RequestError } from "./api/errors.ts";
import { parseJson, stringifyJson } from "./api/json.ts";
import type { Verdict } from "./api/types.ts";
import type { RecordedRun } from "./run.ts";
import type { Store } from "./store.ts";

type Progress =
  | { state: "submitting" }
  | { state: "waiting"; wait: Wait }
  /** No verdict yet. `cause` is absent for a run left by an earlier visit. */
  | { state: "kept"; durable: boolean; cause?: RequestError }
  | { state: "accepted"; verdict: Verdict }
  | { state: "refused"; cause: ApiError };

export type Submission = Progress & { run: RecordedRun };

const KEY_PREFIX = "reprise.run.";

const storedRun = v.pipe(
  v.string(),
  v.rawTransform(({ dataset }) => {
    try {
      return parseJson(dataset.value);
    } catch {
      return undefined;
    }
  }),
  v.object({
    game: v.string(),
    ticket: v.object({ ...answers.ticket.entries, token: v.optional(v.string()) }),
    frames: answers.count,
    tape: v.string(),
    claimed: v.optional(answers.stats),
  }),
);

/** Runs on their way to a verdict, by ticket. Each is stored before it is sent, until settled. */
export class Submissions {
  readonly #client: Client;
  readonly #store: Store;
  readonly #byTicket = new Map<string, Submission>();
  readonly #listeners = new Set<() => void>();

  constructor(client: Client, store: Store = client.store) {
    this.#client = client;
    this.#store = store;
    for (const key of store.keys().filter((key) => key.startsWith(KEY_PREFIX))) {
      const stored = v.safeParse(storedRun, store.get(key));
      if (stored.success) this.#update(stored.output, { state: "kept", durable: true });
    }
  }

  list(): Submission[] {
    return [...this.#byTicket.values()];
  }

  /** Calls `listener` after every change, until the returned function is called. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves once the run is accepted, refused or kept. To retry a kept run, submit it again. */
  async submit(run: RecordedRun): Promise<Submission> {
    const key = KEY_PREFIX + run.ticket.id;
    const durable = this.#store.set(key, stringifyJson(run));
    const progress = await this.#send(run, durable);
    if (progress.state !== "kept") this.#store.delete(key);
    return this.#update(run, progress);
  }

  discard(run: RecordedRun): void {
    this.#store.delete(KEY_PREFIX + run.ticket.id);
    this.#byTicket.delete(run.ticket.id);
    this.#notify();
  }

  async #send(run: RecordedRun, durable: boolean): Promise<Progress> {
    this.#update(run, { state: "submitting" });
    try {
      const onWait = (wait: Wait) => this.#update(run, { state: "waiting", wait });
      return { state: "accepted", verdict: await this.#client.submit(run, { onWait }) };
    } catch (cause) {
      if (cause instanceof ApiError && cause.final) return { state: "refused", cause };
      if (cause instanceof ApiError || cause instanceof ConnectionError) {
        return { state: "kept", durable, cause };
      }
      this.#update(run, { state: "kept", durable });
      throw cause;
    }
  }

  #update(run: RecordedRun, progress: Progress): Submission {
    const submission = { ...progress, run };
    this.#byTicket.set(run.ticket.id, submission);
    this.#notify();
    return submission;
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
