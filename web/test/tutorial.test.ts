import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@reprise/sdk";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { REPRISE, ROOT, scratchFolder } from "./support/binaries.ts";
import { button, FAILED_REQUESTS, phase, useBrowser } from "./support/browser.ts";
import { edit, start } from "./support/running.ts";

const visit = useBrowser();

/** Hands out the page's blocks in order, so that none can be left out. */
async function readTutorial() {
  const text = await readFile(join(ROOT, "docs/tutorial.md"), "utf8");
  const blocks = [...text.matchAll(/^```(\w+)\n(.*?)\n```$/gms)];
  function next(language: string, words: string): string {
    const [, found, block = ""] = blocks.shift() ?? [];
    expect([found, block]).toEqual([language, expect.stringContaining(words)]);
    return block;
  }
  return { next, unread: () => blocks };
}

/** It keeps its folder and its variables from one block to the next. */
function terminal(cwd: string) {
  const PATH = [dirname(REPRISE), process.env.GAME_COMPILERS, process.env.PATH];
  const { HOME, RUSTUP_HOME } = process.env;
  const env = { HOME, RUSTUP_HOME, PATH: PATH.filter(Boolean).join(delimiter) };
  // The page's port may be taken here.
  const options = { cwd, env: { ...env, REPRISE_LISTEN: "127.0.0.1:0" } };
  const state: string[] = [];
  const script = (lines: string[]) => ["-ec", [...state, ...lines].join("\n")];
  async function run(block: string): Promise<string> {
    const lines = block.split("\n");
    const { stdout } = await promisify(execFile)("sh", script(lines), options);
    state.push(...lines.filter((line) => /^(cd|export) /.test(line)));
    return stdout;
  }
  /** For a block whose last command does not end. */
  async function leaveRunning(block: string) {
    const lines = block.split("\n");
    await run(lines.slice(0, -1).join("\n"));
    return start("sh", script([`exec ${lines.at(-1)}`]), options);
  }
  return { run, leaveRunning };
}

async function apply(folder: string, diff: string): Promise<void> {
  const [head = "", ...lines] = diff.split("\n");
  const without = (sign: string) =>
    lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1))).join("\n");
  await edit(join(folder, head.replace("--- ", "")), without("+"), without("-"));
}

/** At the edge, the paddle misses nearly every star. */
async function playARound(page: Page): Promise<void> {
  await button(page, "Play").click();
  await phase(page, "playing");
  await page.keyboard.down("ArrowLeft");
  await page.getByRole("dialog").getByText("takes rank 1.").waitFor();
}

test("the tutorial leads from an empty folder to a ranked run", async () => {
  const [{ next, unread }, folder] = [await readTutorial(), await scratchFolder()];
  const [first, second, stars] = [terminal(folder), terminal(folder), join(folder, "stars")];
  // The binary under test and the compiler on the path stand in for this block.
  next("sh", "cargo install");

  const dev = await first.leaveRunning(next("sh", "reprise game dev"));
  const devUrl = await dev.says(/Play at (\S+)\n/);
  await dev.says(/published stars/);
  const draft = await visit(devUrl, { expectedErrors: FAILED_REQUESTS });
  await phase(draft, "ready");
  for (const file of ["src/game.rs", "view.js", "game.toml"])
    await apply(stars, next("diff", file));
  const sky = () =>
    draft
      .frameLocator("iframe")
      .locator("canvas")
      .evaluate((it: HTMLCanvasElement) =>
        it.getContext("2d")?.getImageData(0, 0, 1, 1).data.join(),
      );
  await expect.poll(sky).toBe("58,20,48,255");
  expect(await dev.interrupt()).toBe(0);
  await draft.close();

  await first.run(next("sh", "reprise game check"));

  const server = await second.leaveRunning(next("sh", "reprise serve"));
  const [url, token] = [
    await server.says(/ready at (\S+)\n/),
    await server.says(/once, is (\S+)\n/),
  ];
  const publish = next("sh", "reprise game publish").replace("THE_TOKEN", token);
  expect(publish).toContain("http://127.0.0.1:8080");
  const printed = await first.run(publish.replace("http://127.0.0.1:8080", url));
  const page = await visit(/^http\S+/m.exec(printed)?.[0] ?? "");
  await playARound(page);
  const client = new Client({ url });
  const ranked = async (board: string) => (await client.board("stars", board)).entries;
  const [entry] = await ranked("main");
  const { frames, finished } = await client.replay(entry?.run ?? "");
  expect(finished).toBe(true);
  expect(entry?.value).toBeGreaterThanOrEqual(BigInt(frames));
  await first.run(next("sh", "reprise audit"));

  await apply(stars, next("diff", "game.toml"));
  await first.run(next("sh", "--boards new"));
  expect([await ranked("main"), await ranked("main@1")]).toEqual([[], [entry]]);
  await page.goto(`${url}/#/games/stars/boards/main`);
  await page.getByRole("link", { name: "today, season 1" }).waitFor();
  await page.getByRole("link", { name: "main, season 1" }).click();
  await page.getByText(entry?.value.toLocaleString("en-US") ?? "", { exact: true }).waitFor();

  await first.run(next("sh", "reprise game rollback"));
  await apply(stars, next("diff", "game.toml"));
  expect(await first.run(next("sh", "reprise game publish"))).toMatch(/^unchanged/);
  expect([await ranked("main"), unread()]).toEqual([[entry], []]);
});
