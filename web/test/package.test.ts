// The package as `npm pack` makes it, installed in a project outside the checkout.

import { execFile } from "node:child_process";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { build } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { example, ROOT } from "./support/binaries.ts";
import { useBrowser } from "./support/browser.ts";
import { host, playHosted, snippet } from "./support/host.ts";
import { serve, walker } from "./support/server.ts";
import { stars } from "./support/stars.ts";

const visit = useBrowser();
let project: string;
let installed: string;

/** What it prints, which a failure shows too. */
async function run(program: string, args: string[], env = {}): Promise<string> {
  const options = { cwd: project, env: { ...process.env, ...env } };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** Its dependencies are copied from the checkout's, so that this needs no registry. */
beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "reprise café "));
  installed = join(project, "node_modules/@reprise/sdk");
  await mkdir(installed, { recursive: true });
  await run("npm", ["pack", join(ROOT, "sdk/js"), "--offline"]);
  const [tarball = ""] = (await readdir(project)).filter((name) => name.endsWith(".tgz"));
  await run("tar", ["-xzf", tarball, "-C", installed, "--strip-components=1"]);
  const { dependencies } = JSON.parse(await readFile(join(installed, "package.json"), "utf8"));
  for (const name of Object.keys(dependencies)) {
    const folder = join("node_modules", name);
    await cp(join(ROOT, folder), join(project, folder), { recursive: true });
  }
  await writeFile(join(project, "package.json"), '{ "type": "module" }');
});
afterAll(() => rm(project, { recursive: true, force: true }));

test("it holds its licences and no sources, and the script that the server hands out", async () => {
  const top = ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "dist", "package.json"];
  expect((await readdir(installed)).sort()).toEqual(top);
  for (const name of ["reprise.js", "reprise.wasm"]) {
    const served = await readFile(join(ROOT, "crates/reprise-server/generated/site", name));
    expect(served.equals(await readFile(join(installed, "dist", name))), name).toBe(true);
  }
});

test("the manual's example runs on it in Node, and prints what it says", async () => {
  const { url } = await serve(await walker());
  const { code, after } = await example("rank.mjs");
  // A page that is rendered in Node imports the element there.
  await writeFile(join(project, "rank.mjs"), `import "@reprise/sdk/board";\n${code}`);
  const printed = await run(process.execPath, ["rank.mjs"], { REPRISE_URL: url });
  expect(after).toContain(`\`\`\`text\n${printed}\`\`\``);
});

test("its types are whole and strict, also in a project for Node", async () => {
  await writeFile(
    join(project, "typed.ts"),
    `import { Reprise } from "@reprise/sdk";
    import "@reprise/sdk/board";
    import { RepriseBoard } from "@reprise/sdk/reprise.js";
    const { client } = await Reprise.open({ url: "" });
    export const best: bigint | undefined = (await client.board("a", "b")).entries[0]?.value;
    export const board: RepriseBoard = document.createElement("reprise-board");
    // @ts-expect-error
    board.formatValue = (value: string) => value;
    // @ts-expect-error
    client.board("a", "b", { level: "high" });`,
  );
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "es2022"];
  expect(await run(join(ROOT, "node_modules/.bin/tsc"), [...flags, "typed.ts"])).toBe("");
});

test("Vite builds the manual's game on it, which plays from another origin", async () => {
  const game = await stars();
  const { url } = await serve(game);
  await writeFile(join(project, "view.js"), game.view);
  const page = (await snippet("game.html", url))
    .replace(`"${url}/reprise.js";`, '"@reprise/sdk"; import "@reprise/sdk/board";')
    .replace("<reprise-board", `<reprise-board server="${url}"`);
  await writeFile(join(project, "index.html"), page);
  await build({
    root: project,
    configFile: false,
    logLevel: "silent",
    build: { target: "es2022" },
  });

  const dist = join(project, "dist");
  const files: Record<string, Uint8Array> = {};
  for (const entry of await readdir(dist, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files[relative(dist, path)] = await readFile(path);
  }
  await playHosted(await visit(await host("game", files)));
});
