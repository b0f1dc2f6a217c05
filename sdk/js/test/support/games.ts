import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Cartridge } from "@reprise/sdk";
import { parse } from "smol-toml";
import wabt from "wabt";

export const VECTORS = join(import.meta.dirname, "../../../../vectors");
const DEFAULT_MAX_FRAMES = 3_000_000;

interface GameToml {
  module: string;
  tick_rate: bigint;
  input_bits: bigint;
  stats: string[];
  rules: { name: string; value: bigint }[];
  limits?: { max_frames: bigint };
}

/** One of the shared vectors' games. */
export async function walker(file = "walker.toml"): Promise<Cartridge> {
  const text = await readFile(join(VECTORS, file), "utf8");
  const toml = parse(text, { integersAsBigInt: true }) as unknown as GameToml;
  return {
    module: await WebAssembly.compile(await readFile(join(VECTORS, toml.module))),
    manifest: {
      tick_rate: Number(toml.tick_rate),
      input_bits: Number(toml.input_bits),
      stats: toml.stats,
      rules: toml.rules,
      limits: { max_frames: Number(toml.limits?.max_frames ?? DEFAULT_MAX_FRAMES) },
    },
  };
}

export async function assemble(wat: string): Promise<Uint8Array<ArrayBuffer>> {
  return new Uint8Array((await wabt()).parseWat("test.wat", wat).toBinary({}).buffer);
}

/** Varied inputs that never cost the walker a life. */
export function harmlessInput(frame: number): bigint {
  return BigInt((frame * 7) % 15);
}
