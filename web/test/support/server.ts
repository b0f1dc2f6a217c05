import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client, GameInstance, TapeWriter } from "@reprise/sdk";
import { onTestFinished } from "vitest";
import { assemble } from "../../../sdk/js/test/support/games.ts";
import { example, REPRISE, ROOT, scratchFolder } from "./binaries.ts";

export interface GameFiles {
  toml: string;
  wasm: Uint8Array;
  view?: string;
}

/** The shared vectors' game, by default with the view from the SDK's manual. */
export async function walker(file = "walker.toml"): Promise<GameFiles> {
  return {
    toml: await readFile(join(ROOT, "vectors", file), "utf8"),
    wasm: await readFile(join(ROOT, "vectors/walker.wasm")),
    view: (await example("view.js")).code,
  };
}

/** A turn-based game of one move. That is its score, and its last digit is the stat `digit`. */
export async function echo(boards: Record<string, string> = {}, move = 1n): Promise<GameFiles> {
  const tables = Object.entries(boards).map(
    ([name, rest]) => `[[boards]]\nname = "${name}"\n${rest}`,
  );
  const head = 'name = "echo"\nmodule = ""\ninput_bits = 64\nstats = ["score", "digit"]';
  return {
    toml: [head, ...tables].join("\n"),
    wasm: await assemble(`(module
      (global $move (mut i64) (i64.const 0))
      (func (export "reprise_init") (param i64))
      (func (export "reprise_step") (param i64) (result i32)
        (global.set $move (local.get 0)) (i32.const 1))
      (func (export "reprise_stat") (param i32) (result i64)
        (select (i64.rem_u (global.get $move) (i64.const 10)) (global.get $move) (local.get 0))))`),
    view: `export default () => ({ input: () => ${move}n, draw() {} });`,
  };
}

/** The real server, for one test. With no games given, it serves the bundled ones. */
export async function serve(...games: GameFiles[]) {
  return serveFrom(await scratchFolder(), games);
}

/**
 * With the `folder` of one that has stopped, it is that server started again. A game may be the path
 * of a manifest.
 */
export async function serveFrom(
  folder: string,
  games: (GameFiles | string)[],
  flags: string[] = [],
) {
  const manifests = await Promise.all(
    games.map((game, index) => (typeof game === "string" ? game : write(folder, index, game))),
  );
  const database = join(folder, "test.db");
  const server = spawn(REPRISE, [
    "serve",
    "--listen=127.0.0.1:0",
    "--metrics-listen=127.0.0.1:0",
    `--database=${database}`,
    "--no-rate-limits",
    ...flags,
    ...manifests.map((manifest) => `--game=${manifest}`),
  ]);
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const exited = once(server, "close");
  const stop = async () => {
    server.kill("SIGKILL");
    await exited;
  };
  onTestFinished(stop);

  const url = await new Promise<string>((resolve, reject) => {
    server.stdout.on("data", (chunk) => {
      const [url] = /http:\/\/[\d.:]+/.exec(String(chunk)) ?? [];
      if (url) resolve(url);
    });
    exited.then(() => reject(new Error(`the server exited:\n${log}`)), reject);
  });
  return { url, stop, folder, database, manifests, client: new Client({ url }) };
}

async function write(folder: string, index: number, { toml, wasm, view }: GameFiles) {
  const manifest = join(folder, `${index}.toml`);
  const files = `module = "${index}.wasm"${view ? `\nview = "${index}.js"` : ""}`;
  await writeFile(manifest, toml.replace(/^module = .*$/m, files));
  await writeFile(join(folder, `${index}.wasm`), wasm);
  if (view) await writeFile(join(folder, `${index}.js`), view);
  return manifest;
}

/** Submits `inputs` as a new player of that name, perhaps as an attempt at a challenge. */
export async function rival(
  url: string,
  game: string,
  name: string,
  inputs: bigint[],
  challenge?: string,
) {
  const client = new Client({ url });
  await client.rename(name);
  const manifest = await client.manifest(game, (await client.game(game)).version);
  const module = await WebAssembly.compile(await client.module(manifest));
  const ticket = await (challenge
    ? client.attempt(manifest, challenge, "the-only-attempt")
    : client.ticket(manifest));
  const instance = await GameInstance.start({ module, manifest }, ticket.seed);
  const tape = new TapeWriter(manifest.input_bits);
  for (const input of inputs) {
    instance.step(input);
    tape.push(input);
  }
  const claimed = instance.stats();
  return client.submit({ game, ticket, frames: tape.frames, tape: tape.encode(), claimed });
}
