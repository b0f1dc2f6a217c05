import type { Client } from "../api/client.ts";
import { type CallResult, Courier, type Message, type Settled } from "../engine/courier.ts";
import type { Records } from "../engine/glue.ts";
import type { Store } from "../storage/tables.ts";
import type { Reporter } from "../telemetry/reporter.ts";
import { HOUR, ignore, inTurn, MINUTE, SECOND } from "../waiting.ts";
import { call, isJustFinished } from "./call.ts";
import * as rows from "./rows.ts";
import type { RunNews } from "./runs.ts";

/** A run that seems to have outlived its ticket is still tried: the server's clock decides. */
const LEAST_LIFETIME_MS = MINUTE;
const STORE_RETRY_MS = 3 * SECOND;

export interface DispatcherOptions {
  module: WebAssembly.Module;
  client: Client;
  store: Store;
  term: AbortSignal;
  reporter: Reporter;
  publish(news: RunNews): void;
}

/**
 * The courier's host, in the tab that is the owner. Each waiting run has one message, which names it
 * by its ticket. Its terminal event is confirmed in the transaction that writes the run's ending.
 */
export class Dispatcher {
  readonly #options: DispatcherOptions;
  readonly #turn = inTurn();
  /** The runs that have had no call yet, and whose players are watching. */
  readonly #quick = new Set<string>();
  #courier: Courier | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: DispatcherOptions) {
    this.#options = options;
    options.term.addEventListener("abort", () => clearTimeout(this.#timer));
    this.#step();
  }

  /** Some tab has added or removed a run. */
  review(): void {
    this.#step((courier) => this.#matchRuns(courier));
  }

  lineUp(): void {
    this.#step((courier) => courier.lineUp());
  }

  /** A failure is handled as a crash is, by loading again. */
  #step(input?: (courier: Courier) => void | Promise<void>): void {
    const { term, reporter } = this.#options;
    void this.#turn(async () => {
      try {
        if (term.aborted) return;
        this.#courier ??= await this.#load();
        await input?.(this.#courier);
        await this.#drain(this.#courier);
      } catch {
        this.#courier = undefined;
        reporter.storeFailed();
        this.#wakeIn(STORE_RETRY_MS);
      }
    });
  }

  async #load(): Promise<Courier> {
    const { module, store } = this.#options;
    const courier = await Courier.open(module, await store.read((it) => it.entries("courier")));
    courier.lineUp();
    await this.#matchRuns(courier);
    return courier;
  }

  async #matchRuns(courier: Courier): Promise<void> {
    const { store, reporter } = this.#options;
    const runs = await store.read((stored) => stored.entries("runs"));
    const unsent = new Map(runs.filter(([, { standing }]) => standing.state === "waiting"));
    for (const message of courier.outbox()) {
      if (!unsent.delete(message.key)) courier.cancel(message);
    }
    for (const [id, row] of [...unsent].sort(([, a], [, b]) => a.startedAt - b.startedAt)) {
      const taken = courier.send(
        id,
        Math.max(row.ticket.lastsUntil - Date.now(), LEAST_LIFETIME_MS),
      );
      reporter.sent(id, taken);
      if (!isJustFinished(row)) continue;
      this.#quick.add(id);
      courier.lineUp();
    }
  }

  async #drain(courier: Courier): Promise<void> {
    while (!this.#options.term.aborted) {
      const endings = [...courier.takeSettled()];
      const task = courier.poll();
      if (task.is === "sleep") return this.#wakeIn((task.until ?? Infinity) - Date.now());
      if (task.is === "call") void this.#call(courier, task.message);
      else await this.#commit(courier, task.records, endings);
    }
  }

  async #commit(courier: Courier, records: Records, endings: Settled[]): Promise<void> {
    const { store, reporter, publish } = this.#options;
    await store.write(async (stored) => {
      for (const [key, record] of records) {
        if (record.length > 0) stored.put("courier", key, record);
        else stored.delete("courier", key);
      }
      for (const ending of endings) await rows.settle(stored, ending);
    });
    courier.committed();
    reporter.committed(endings, courier.outbox().length);
    if (endings.length === 0) return;
    for (const { key } of endings) this.#quick.delete(key);
    publish({ is: "changed" });
    await this.#matchRuns(courier);
  }

  async #call(courier: Courier, message: Message): Promise<void> {
    const { client, store, reporter, publish } = this.#options;
    const id = message.key;
    const run = await store.read((stored) => rows.recorded(stored, id)).catch(ignore);
    const result: CallResult = run
      ? await call(client, run, {
          quick: this.#quick.delete(id) && isJustFinished(run),
          onProgress: (progress) => publish({ is: "progress", id, progress }),
          onOutcome: (outcome) => reporter.submitted(outcome),
        })
      : { is: "not_yet" };
    this.#step((current) => {
      if (current === courier) courier.called(message, result);
    });
  }

  /** A timer cannot be set for as long as a ticket lives. */
  #wakeIn(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#options.term.aborted) return;
    this.#timer = setTimeout(() => this.#step(), Math.min(ms, HOUR));
  }
}
