import { randomBytes } from "../random.ts";
import { StorageError } from "../storage/errors.ts";
import { flatten, Glue, paired, type Records } from "./glue.ts";

/** Kinds of event, each with every reason that it can have. */
export type Kinds = Record<string, string[]>;

export interface Schema {
  /** Kinds that are only counted. */
  count?: Kinds;
  /** Kinds whose numbers are milliseconds, and go into a histogram. */
  time?: Kinds;
  /** Queues, whose greatest depth in each minute is reported. */
  watch?: string[];
}

/** In the order that the module gives them. */
const FIGURES = ["handed", "sent", "queued", "uncounted"] as const;
const DROPS = ["held_back", "trimmed", "expired", "refused", "corrupt", "erased"] as const;

/** At every moment, `handed` is `sent` + `queued` + all of `dropped`. */
export interface Books extends Record<(typeof FIGURES)[number], number> {
  /** Whether telemetry is turned on. */
  on: boolean;
  /** The events that will never be sent, by cause. */
  dropped: Record<(typeof DROPS)[number], number>;
}

export interface Upload {
  id: Uint8Array;
  body: Uint8Array;
}

/** `reprise-telemetry`, whose rules are in `docs/telemetry.md`. */
export class Pipe {
  readonly #glue: Glue;
  readonly #schema: number;
  readonly #self: number;

  private constructor(glue: Glue, schema: number, self: number) {
    this.#glue = glue;
    this.#schema = schema;
    this.#self = self;
  }

  static async open(module: WebAssembly.Module, parts: Schema[], records: Records): Promise<Pipe> {
    const glue = await Glue.start(module);
    const schema = glue.call("schema_new", []).result;
    for (const part of parts) declare(glue, schema, part);
    const stored = [randomBytes(32), ...flatten(records)];
    const { result } = glue.call("pipe_open", [schema, Date.now()], stored);
    if (!result) throw new StorageError("telemetry was stored by a newer release of the SDK");
    return new Pipe(glue, schema, result);
  }

  turn(on: boolean): void {
    this.#glue.call("pipe_turn", [this.#self, on]);
  }

  emit(kind: string, reason: string, value: number, times: number): void {
    const numbers = [this.#self, this.#schema, Date.now(), value, times];
    this.#glue.call("pipe_emit", numbers, [kind, reason]);
  }

  depth(queue: string, depth: number): void {
    this.#glue.call("pipe_depth", [this.#self, this.#schema, Date.now(), depth], [queue]);
  }

  tick(flush: boolean): void {
    this.#glue.call("pipe_tick", [this.#self, Date.now(), flush]);
  }

  /** Every key that the store should have. The record of one that has not changed is empty. */
  takeChanges(): Records | undefined {
    const { result, bytes } = this.#glue.call("pipe_take_changes", [this.#self]);
    return result ? paired(bytes) : undefined;
  }

  saved(succeeded: boolean): void {
    this.#glue.call("pipe_saved", [this.#self, succeeded]);
  }

  takeUpload(): Upload | undefined {
    const [id, body] = this.#glue.call("pipe_take_upload", [this.#self]).bytes;
    return id && body && { id, body };
  }

  /** A status of 0 is no answer. */
  answered({ id }: Upload, status: number, retryAfterMs = 0): void {
    this.#glue.call("pipe_answered", [this.#self, Date.now(), status, retryAfterMs], [id]);
  }

  books(): Books {
    const { result, numbers } = this.#glue.call("pipe_stats", [this.#self]);
    const next = <Name extends string>(names: readonly Name[]) =>
      Object.fromEntries(names.map((name) => [name, numbers.shift()])) as Record<Name, number>;
    return { on: !!result, ...next(FIGURES), dropped: next(DROPS) };
  }
}

function declare(glue: Glue, schema: number, { count = {}, time = {}, watch = [] }: Schema): void {
  const attempt = (call: string, numbers: (number | boolean)[], names: string[]) => {
    if (glue.call(call, [schema, ...numbers], names).result) return;
    throw new TypeError(
      `cannot declare ${JSON.stringify(names)}: a name is a letter and up to 30 of a-z, 0-9 and _, ` +
        "is declared once, and a schema holds 512 reasons and queues",
    );
  };
  for (const kind of Object.entries(count)) attempt("schema_declare", [false], kind.flat());
  for (const kind of Object.entries(time)) attempt("schema_declare", [true], kind.flat());
  attempt("schema_watch", [], watch);
}
