import { hex } from "@scure/base";
import { randomBytes } from "../random.ts";
import { StorageError } from "../storage/errors.ts";
import { flatten, Glue, paired, type Records, text } from "./glue.ts";

/** In the order of the courier's `CallResult`. */
const RESULTS = ["accepted", "rejected", "not_yet", "busy", "unreachable"] as const;

export interface CallResult {
  is: (typeof RESULTS)[number];
  /** What the message's terminal event will carry. */
  answer?: string;
  /** The least wait that the server asked for. */
  waitMs?: number;
}

export interface Message {
  id: string;
  key: string;
}

export interface Settled {
  /** Empty if the message's record was damaged. */
  key: string;
  ending: "delivered" | "rejected" | "cancelled" | "expired" | "corrupt";
  answer: string;
}

export type Task =
  /** An empty record is to be deleted. */
  | { is: "commit"; records: Records }
  | { is: "call"; message: Message }
  | { is: "sleep"; until: number | undefined };

/** `reprise-courier`, whose rules are in `docs/courier.md`. After a failed commit, open another. */
export class Courier {
  readonly #glue: Glue;
  readonly #self: number;

  private constructor(glue: Glue, self: number) {
    this.#glue = glue;
    this.#self = self;
  }

  static async open(module: WebAssembly.Module, records: Records): Promise<Courier> {
    const glue = await Glue.start(module);
    const { result } = glue.call("courier_open", [], [randomBytes(8), ...flatten(records)]);
    if (!result) throw new StorageError("the outbox was written by a newer release of the SDK");
    return new Courier(glue, result);
  }

  /** Harmless to repeat, until the key's terminal event is taken. False if the outbox is full. */
  send(key: string, lifetimeMs: number): boolean {
    return !!this.#glue.call("courier_send", [this.#self, Date.now(), lifetimeMs], [key]).result;
  }

  outbox(): Message[] {
    return messages(this.#glue.call("courier_outbox", [this.#self]).bytes);
  }

  cancel({ id }: Message): void {
    this.#glue.call("courier_cancel", [this.#self], [hex.decode(id)]);
  }

  lineUp(): void {
    this.#glue.call("courier_line_up", [this.#self, Date.now()]);
  }

  committed(): void {
    this.#glue.call("courier_committed", [this.#self, Date.now()]);
  }

  called({ id }: Message, { is, answer = "", waitMs = 0 }: CallResult): void {
    const numbers = [this.#self, Date.now(), RESULTS.indexOf(is), waitMs];
    this.#glue.call("courier_called", numbers, [hex.decode(id), answer]);
  }

  poll(): Task {
    const { result, numbers, bytes } = this.#glue.call("courier_poll", [this.#self, Date.now()]);
    if (result === 1) return { is: "commit", records: paired(bytes) };
    const [message] = messages(bytes);
    return message ? { is: "call", message } : { is: "sleep", until: numbers[0] };
  }

  /** Confirms each terminal event. What follows from them must be stored with the next commit. */
  *takeSettled(): Generator<Settled> {
    for (;;) {
      const { result, bytes } = this.#glue.call("courier_take_settled", [this.#self]);
      if (!result) return;
      const [key, ending, answer] = bytes;
      yield { key: text(key), ending: text(ending) as Settled["ending"], answer: text(answer) };
    }
  }
}

function messages(bytes: Uint8Array[]): Message[] {
  return paired(bytes).map(([id, key]) => ({ id, key: text(key) }));
}
