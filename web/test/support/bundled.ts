import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Cartridge, GameInstance, parseJson, type Stats, TapeWriter } from "@reprise/sdk";
import { parse } from "smol-toml";
import { output, REPRISE, ROOT, scratchFolder } from "./binaries.ts";
import type { GameFiles } from "./server.ts";

const fileOf = (game: string, name: string) =>
  join(ROOT, "crates/reprise-server/generated/games", game, name);

export async function bundledFiles(game: string): Promise<GameFiles> {
  return {
    toml: (await readFile(fileOf(game, "game.toml"), "utf8")).replace(/^view = .*$/m, ""),
    wasm: new Uint8Array(await readFile(fileOf(game, `${game}.wasm`))),
    view: await readFile(fileOf(game, "view.js"), "utf8"),
  };
}

/** A fresh run of a bundled game, in Node. */
export async function start(game: string, seed: bigint): Promise<GameInstance> {
  const { toml, wasm } = await bundledFiles(game);
  const manifest = { rules: [], ...parse(toml, { integersAsBigInt: true }) };
  const module = await WebAssembly.compile(new Uint8Array(wasm));
  return GameInstance.start({ module, manifest } as unknown as Cartridge, seed);
}

/** The inputs of the scripted player's whole game on seed 0. */
export async function scriptedInputs(game: string): Promise<bigint[]> {
  const [{ inputs }] = JSON.parse(
    await output(process.execPath, ["games/players/play.mjs", game, "1"]),
  );
  return inputs.map(BigInt);
}

/** The stats that the server's sandbox gives a run on seed 0. */
export async function verifiedStats(game: string, bits: number, inputs: bigint[]): Promise<Stats> {
  const tape = new TapeWriter(bits);
  for (const input of inputs) tape.push(input);
  const file = join(await scratchFolder(), "run.json");
  await writeFile(file, JSON.stringify({ seed: "0", frames: tape.frames, tape: tape.encode() }));
  const verdict = await output(REPRISE, ["verify", fileOf(game, "game.toml"), file, "--json"]);
  return (parseJson(verdict) as { stats: Stats }).stats;
}
