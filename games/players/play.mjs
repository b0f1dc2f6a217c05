// `node play.mjs GAME COUNT` prints that many whole games as JSON, for tests and benchmarks.

import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { PLAYERS } from "./moves.mjs";

const MOST_FRAMES = 36_000;

const [name, count] = process.argv.slice(2);
const folder = new URL(`../../crates/reprise-server/generated/games/${name}/`, import.meta.url);
const manifest = parse(readFileSync(new URL("game.toml", folder), "utf8"));
const module = new WebAssembly.Module(readFileSync(new URL(manifest.module, folder)));

function play(seed) {
  const game = new WebAssembly.Instance(module).exports;
  for (const [index, { value }] of (manifest.rules ?? []).entries()) {
    game.reprise_rule(index, BigInt(value));
  }
  game.reprise_init(BigInt(seed));
  const inputs = [];
  do {
    inputs.push(PLAYERS[name](new Int32Array(game.memory.buffer, game.reprise_draw() + 4)));
  } while (!game.reprise_step(BigInt(inputs.at(-1))) && inputs.length < MOST_FRAMES);
  return { seed, inputs };
}

console.log(JSON.stringify(Array.from({ length: Number(count) }, (_, seed) => play(seed))));
