import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client, GameInstance, TapeWriter } from "@reprise/sdk";
import { onTestFinished } from "vitest";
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

/** The real server, for one test. With no games given, it serves the bundled one. */
export async function serve(...games: GameFiles[]) {
  return serveFrom(await scratchFolder(), games);
}

/** With the `folder` of one that has stopped, it is that server started again. */
export async function serveFrom(folder: string, games: GameFiles[]) {
  const manifests = await Promise.all(games.map((game, index) => write(folder, index, game)));
  const database = join(folder, "test.db");
  const server = spawn(REPRISE, [
    "serve",
    "--listen=127.0.0.1:0",
    "--metrics-listen=127.0.0.1:0",
    `--database=${database}`,
    "--no-rate-limits",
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

/** Submits `inputs` as a new player of that name. */
export async function rival(url: string, game: string, name: string, inputs: bigint[]) {
  const client = new Client({ url });
  await client.rename(name);
  const manifest = await client.manifest(game, (await client.game(game)).version);
  const module = await WebAssembly.compile(await client.module(manifest));
  const ticket = await client.ticket(manifest);
  const instance = await GameInstance.start({ module, manifest }, ticket.seed);
  const tape = new TapeWriter(manifest.input_bits);
  for (const input of inputs) {
    instance.step(input);
    tape.push(input);
  }
  const claimed = instance.stats();
  return client.submit({ game, ticket, frames: tape.frames, tape: tape.encode(), claimed });
}
