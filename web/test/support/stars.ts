import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { output, REPRISE, scratchFolder } from "./binaries.ts";
import type { GameFiles } from "./server.ts";

let built: Promise<Required<GameFiles>> | undefined;

/** The tutorial's game, at ten times its speed. It is built from C, which compiles soonest. */
export function stars(): Promise<Required<GameFiles>> {
  built ??= build();
  return built;
}

async function build(): Promise<Required<GameFiles>> {
  const game = join(await scratchFolder(), "stars");
  await output(REPRISE, ["game", "new", game, "--lang", "c"]);
  await output(REPRISE, ["game", "build", game]);
  const toml = await readFile(join(game, "game.toml"), "utf8");
  return {
    toml: toml.replace(/^view = .*$/m, "").replace("tick_rate = 60", "tick_rate = 600"),
    wasm: await readFile(join(game, "game.wasm")),
    view: await readFile(join(game, "view.js"), "utf8"),
  };
}
