import type { Manifest, Stats } from "../api/types.ts";
import type { Game } from "../view.ts";
import { ReplayError } from "./errors.ts";

/** All that it takes to start a game, any number of times. */
export interface Cartridge {
  /** The game's compiled module. */
  module: WebAssembly.Module;
  /** Its manifest, or as much of it as playing takes. */
  manifest: Pick<Manifest, "tick_rate" | "input_bits" | "stats" | "rules"> & {
    limits: Pick<Manifest["limits"], "max_frames">;
  };
  /** Functions that the module may call while it draws. */
  imports?: WebAssembly.Imports;
}

type Exports = WebAssembly.Exports & {
  _initialize?(): void;
  reprise_rule(index: number, value: bigint): void;
  reprise_init(seed: bigint): void;
  reprise_step(input: bigint): number;
  reprise_stat(index: number): bigint;
  reprise_draw?(): number;
};

/** One run of a game's module, called in the same order as on the server. */
export class GameInstance implements Game {
  /** The cartridge's. */
  readonly manifest: Cartridge["manifest"];
  readonly exports: Exports;
  readonly #gate: ImportGate;
  #frame = 0;
  #over = false;

  private constructor({ manifest }: Cartridge, instance: WebAssembly.Instance, gate: ImportGate) {
    this.manifest = manifest;
    this.exports = instance.exports as Exports;
    this.#gate = gate;
  }

  /** Makes a fresh instance, sets its rules and seeds it. */
  static async start(cartridge: Cartridge, seed: string | bigint): Promise<GameInstance> {
    const gate = { open: false };
    const instance = await WebAssembly.instantiate(cartridge.module, gateImports(cartridge, gate));
    const game = new GameInstance(cartridge, instance, gate);
    game.#simulate((exports) => {
      exports._initialize?.();
      for (const [index, rule] of cartridge.manifest.rules.entries()) {
        exports.reprise_rule(index, rule.value);
      }
      exports.reprise_init(BigInt(seed));
    });
    return game;
  }

  get frame(): number {
    return this.#frame;
  }

  get over(): boolean {
    return this.#over;
  }

  /** Plays one frame. A trap, or a frame after the end, is a `ReplayError`. */
  step(input: bigint): void {
    if (this.#over) {
      throw new ReplayError("frames_after_end", `the run ended after ${this.#frame} frames`);
    }
    this.#over = this.#simulate((exports) => exports.reprise_step(input)) !== 0;
    this.#frame += 1;
  }

  stat(name: string): bigint {
    const index = this.manifest.stats.indexOf(name);
    if (index < 0) throw new RangeError(`this game has no stat named "${name}"`);
    return this.#simulate((exports) => exports.reprise_stat(index));
  }

  /** Every stat of the manifest, as it is now. */
  stats(): Stats {
    return Object.fromEntries(this.manifest.stats.map((name) => [name, this.stat(name)]));
  }

  scene(): Int32Array {
    const { reprise_draw, memory } = this.exports;
    if (!reprise_draw || !(memory instanceof WebAssembly.Memory)) {
      throw new TypeError("a scene needs a module that exports reprise_draw and memory");
    }
    const address = reprise_draw() >>> 0;
    const length = new DataView(memory.buffer).getUint32(address, true);
    return new Int32Array(memory.buffer, address + 4, length);
  }

  #simulate<T>(call: (exports: Exports) => T): T {
    this.#gate.open = false;
    try {
      return call(this.exports);
    } catch (cause) {
      const why = cause instanceof Error ? cause.message : String(cause);
      throw new ReplayError("trapped", `the module trapped at frame ${this.#frame}: ${why}`, {
        cause,
      });
    } finally {
      this.#gate.open = true;
    }
  }
}

/** Shut during every call that the server makes too, because there an import traps. */
interface ImportGate {
  open: boolean;
}

function gateImports(cartridge: Cartridge, gate: ImportGate): WebAssembly.Imports {
  const gated: WebAssembly.Imports = Object.create(null);
  for (const { module, name } of WebAssembly.Module.imports(cartridge.module)) {
    const supplied = cartridge.imports?.[module]?.[name];
    const call = (...args: unknown[]) => {
      if (gate.open && typeof supplied === "function") return supplied(...args);
      const why = gate.open ? "which the view does not supply" : "which only drawing may do";
      throw new Error(`it called the import ${module}.${name}, ${why}`);
    };
    gated[module] = { ...gated[module], [name]: call };
  }
  return gated;
}
