// The other half of `crates/reprise-browser/src/host.rs`.

import { hex } from "@scure/base";

/** A store's keys, in hex, with their records. */
export type Records = [key: string, record: Uint8Array][];

interface Answer {
  result: number;
  numbers: number[];
  bytes: Uint8Array[];
}

/** One instance of the module. Dropping it frees all that it held. */
export class Glue {
  #exports: WebAssembly.Exports = {};
  #unread: Uint8Array[] = [];
  #answer: Answer = { result: 0, numbers: [], bytes: [] };

  static async start(module: WebAssembly.Module): Promise<Glue> {
    const glue = new Glue();
    glue.#exports = (await WebAssembly.instantiate(module, { host: glue.#imports() })).exports;
    return glue;
  }

  call(name: string, numbers: (number | boolean)[], bytes: (Uint8Array | string)[] = []): Answer {
    const exported = this.#exports[name];
    if (typeof exported !== "function") {
      throw new TypeError(`reprise.wasm has no ${name}: it belongs to another release of the SDK`);
    }
    this.#unread = bytes.map((it) => (typeof it === "string" ? encoder.encode(it) : it)).reverse();
    this.#answer = { result: 0, numbers: [], bytes: [] };
    this.#answer.result = exported(...numbers);
    return this.#answer;
  }

  #imports(): WebAssembly.ModuleImports {
    const memory = () => new Uint8Array((this.#exports.memory as WebAssembly.Memory).buffer);
    return {
      next_length: () => this.#unread.at(-1)?.length ?? -1,
      take_next: (into: number) => memory().set(this.#unread.pop() ?? [], into),
      give_bytes: (from: number, length: number) =>
        this.#answer.bytes.push(memory().slice(from, from + length)),
      give_number: (number: number) => this.#answer.numbers.push(number),
    };
  }
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function text(bytes: Uint8Array | undefined): string {
  return decoder.decode(bytes);
}

export function flatten(records: Records): Uint8Array[] {
  return records.flatMap(([key, record]) => [hex.decode(key), record]);
}

export function paired(bytes: Uint8Array[]): Records {
  return bytes.flatMap((key, at): Records => {
    const value = bytes[at + 1];
    return at % 2 === 0 && value ? [[hex.encode(key), value]] : [];
  });
}
