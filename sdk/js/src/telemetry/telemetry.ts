import type { Books, Schema } from "../engine/pipe.ts";
import { ignore, inTurn } from "../waiting.ts";
import type { Sink } from "./reporter.ts";

/** Past so many different events in wait for the owner, more are counted without their numbers. */
const MAX_TALLIES = 10_000;

/** An app's key, and every event and queue that it may report. */
export interface TelemetryOptions extends Schema {
  /** What `reprise telemetry add` printed. */
  key: string;
}

export type Tally =
  { kind: string; reason: string; value: number; times: number } | { queue: string; depth: number };

export type TelemetryRequest =
  | { is: "events"; tallies: Tally[] }
  | { is: "consent"; on: boolean }
  | { is: "sync"; flush: boolean }
  | { is: "books" };

/** Any tab's way to the one pipe, which the owner has. It is off until it is turned on. */
export class Telemetry implements Sink {
  readonly #schemas: Schema[];
  readonly #ask: (request: TelemetryRequest) => Promise<unknown>;
  /** So that consent applies to exactly the events after it. */
  readonly #turn = inTurn();
  #tallies: Map<string, Tally> | undefined;

  /** @internal */
  constructor(schemas: Schema[], ask: (request: TelemetryRequest) => Promise<unknown>) {
    this.#schemas = schemas;
    this.#ask = ask;
  }

  /** Starts recording and uploading, in every tab and after every restart. */
  async turnOn(): Promise<void> {
    await this.#request({ is: "consent", on: true });
  }

  /** Stops, and erases what was not sent. It resolves once that is gone from the disk. */
  async turnOff(): Promise<void> {
    await this.#request({ is: "consent", on: false });
  }

  /** Counts an event, with a number such as its milliseconds. It waits for nothing. */
  emit(kind: string, reason: string, number = 0): void {
    const reasons = this.#schemas.flatMap(({ count, time }) => count?.[kind] ?? time?.[kind] ?? []);
    if (!reasons.includes(reason)) throw new TypeError(`${kind}: ${reason} was not declared`);
    const tallies = this.#openTallies();
    const value = tallies.size < MAX_TALLIES ? number : 0;
    const key = `${kind} ${reason} ${value}`;
    const before = tallies.get(key);
    tallies.set(key, {
      kind,
      reason,
      value,
      times: before && "times" in before ? before.times + 1 : 1,
    });
  }

  /** Notes how deep a queue is. */
  depth(queue: string, depth: number): void {
    const isDeclared = this.#schemas.some(({ watch }) => watch?.includes(queue));
    if (!isDeclared) throw new TypeError(`the queue ${queue} was not declared`);
    const tallies = this.#openTallies();
    const before = tallies.get(queue);
    tallies.set(queue, {
      queue,
      depth: Math.max(depth, before && "depth" in before ? before.depth : 0),
    });
  }

  /** Writes to the disk now, as is otherwise done every two seconds. */
  async sync(): Promise<void> {
    await this.#request({ is: "sync", flush: false });
  }

  /** Starts sending now, as far as the backoff and the budget allow. */
  async flush(): Promise<void> {
    await this.#request({ is: "sync", flush: true });
  }

  /** What has become of every event so far. */
  async stats(): Promise<Books> {
    return (await this.#request({ is: "books" })) as Books;
  }

  #request(request: TelemetryRequest): Promise<unknown> {
    this.#tallies = undefined;
    return this.#turn(() => this.#ask(request));
  }

  #openTallies(): Map<string, Tally> {
    if (this.#tallies) return this.#tallies;
    const tallies = new Map<string, Tally>();
    this.#tallies = tallies;
    this.#turn(() => {
      if (this.#tallies === tallies) this.#tallies = undefined;
      return this.#ask({ is: "events", tallies: [...tallies.values()] });
    }).catch(ignore);
    return tallies;
  }
}
