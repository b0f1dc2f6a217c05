import { type Books, Pipe, type Schema, type Upload } from "../engine/pipe.ts";
import type { Store } from "../storage/tables.ts";
import { every, ignore, inTurn, SECOND } from "../waiting.ts";
import type { Tally, TelemetryRequest } from "./telemetry.ts";

/** The most that closing the owner's tab loses, besides the write under way. */
const SAVE_INTERVAL_MS = 2 * SECOND;

export interface HostOptions {
  module: WebAssembly.Module;
  schemas: Schema[];
  store: Store;
  term: AbortSignal;
  post(batch: Uint8Array): Promise<{ status: number; retryAfterMs?: number }>;
}

/** The pipe's host, in the tab that is the owner. */
export class TelemetryHost {
  readonly #options: HostOptions;
  readonly #turn = inTurn();
  #pipe: Promise<Pipe> | undefined;

  constructor(options: HostOptions) {
    this.#options = options;
    every(SAVE_INTERVAL_MS, options.term, () => void this.#sync().catch(ignore));
  }

  async handle(request: TelemetryRequest): Promise<Books | undefined> {
    const pipe = await this.#open();
    if (request.is === "books") return pipe.books();
    if (request.is === "events") for (const tally of request.tallies) count(pipe, tally);
    if (request.is === "consent") pipe.turn(request.on);
    if (request.is !== "events") await this.#sync(request.is === "sync" && request.flush);
  }

  #open(): Promise<Pipe> {
    const { module, schemas, store } = this.#options;
    this.#pipe ??= store
      .read((stored) => stored.entries("telemetry"))
      .then((records) => Pipe.open(module, schemas, records))
      .catch((error) => {
        this.#pipe = undefined;
        throw error;
      });
    return this.#pipe;
  }

  #sync(flush = false): Promise<void> {
    return this.#turn(async () => {
      const pipe = await this.#open();
      pipe.tick(flush);
      await this.#save(pipe);
      const upload = pipe.takeUpload();
      if (upload) this.#upload(pipe, upload).catch(ignore);
    });
  }

  async #save(pipe: Pipe): Promise<void> {
    const changes = pipe.takeChanges();
    if (!changes) return;
    const wanted = new Map(changes);
    try {
      await this.#options.store.write(async (stored) => {
        const unwanted = (await stored.keys("telemetry")).filter((key) => !wanted.has(key));
        for (const key of unwanted) stored.delete("telemetry", key);
        for (const [key, record] of wanted) if (record.length) stored.put("telemetry", key, record);
      });
      pipe.saved(true);
    } catch (error) {
      pipe.saved(false);
      throw error;
    }
  }

  async #upload(pipe: Pipe, upload: Upload): Promise<void> {
    const answer = await this.#options.post(upload.body).catch(ignore);
    pipe.answered(upload, answer?.status ?? 0, answer?.retryAfterMs);
    if (!this.#options.term.aborted) await this.#sync();
  }
}

function count(pipe: Pipe, tally: Tally): void {
  if ("queue" in tally) pipe.depth(tally.queue, tally.depth);
  else pipe.emit(tally.kind, tally.reason, tally.value, tally.times);
}
