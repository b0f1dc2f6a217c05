import type { Retrying } from "../api/backoff.ts";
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
/** Each new start may repeat a call whose verdict cannot be stored, so the wait doubles. */
const FIRST_STORE_RETRY_MS = 3 * SECOND;
const LONGEST_STORE_RETRY_MS = 5 * MINUTE;

export interface DispatcherOptions {
  module: WebAssembly.Module;
  client: Client;
  retrying: Retrying;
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
  /** The runs whose messages have expired once, and that are having their last try. */
  readonly #overdue = new Set<string>();
  #courier: Courier | undefined;
  /** Of the store, since it last took an ending. */
  #failures = 0;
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

  /** As `review`, when nothing is known to have changed. It does not hurry a store that has failed. */
  look(): void {
    if (this.#courier) this.review();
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
        this.#wakeIn(
          Math.min(FIRST_STORE_RETRY_MS * 2 ** this.#failures++, LONGEST_STORE_RETRY_MS),
        );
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

  /**
   * A clock that was put forward expires a message, as does a closed browser whose last verdict was
   * lost. So a run's first expiry does not end it: it gets a new message, and the server is asked.
   */
  async #commit(courier: Courier, records: Records, events: Settled[]): Promise<void> {
    const { store, reporter, publish } = this.#options;
    const overdue = events.filter((it) => it.ending === "expired" && !this.#overdue.has(it.key));
    const endings = events.filter((event) => !overdue.includes(event));
    await store.write(async (stored) => {
      for (const [key, record] of records) {
        if (record.length > 0) stored.put("courier", key, record);
        else stored.delete("courier", key);
      }
      for (const ending of endings) await rows.settle(stored, ending);
    });
    courier.committed();
    reporter.committed(endings, courier.outbox().length);
    if (events.length === 0) return;
    this.#failures = 0;
    for (const { key } of endings) {
      this.#quick.delete(key);
      this.#overdue.delete(key);
    }
    for (const { key } of overdue) this.#overdue.add(key);
    if (overdue.length > 0) courier.lineUp();
    publish({ is: "changed" });
    await this.#matchRuns(courier);
  }

  async #call(courier: Courier, message: Message): Promise<void> {
    const { client, retrying, store, term, reporter, publish } = this.#options;
    const id = message.key;
    const run = await store.read((stored) => rows.recorded(stored, id)).catch(ignore);
    const isListed = () =>
      store.read((stored) => stored.get("runs", id)).then(Boolean, () => false);
    const result: CallResult = run
      ? await call(client, run, {
          retrying: this.#quick.delete(id) && isJustFinished(run) ? retrying : undefined,
          isWanted: async () => !term.aborted && isListed(),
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
