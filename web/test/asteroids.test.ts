import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseJson, type Stats, stringifyJson, type Take, Tape } from "@reprise/sdk";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { BOT, output, REPRISE, ROOT, scratchFolder } from "./support/binaries.ts";
import { button, formatted, framesPass, phase, shownStats, useBrowser } from "./support/browser.ts";
import { serve } from "./support/server.ts";

declare const sdk: typeof import("@reprise/sdk");

const visit = useBrowser();
const GAME_TOML = join(ROOT, "crates/reprise-server/generated/games/asteroids/game.toml");
const TEN_MINUTES = 36_000;

const visible = ({ checksum: _, ...stats }: Stats) => formatted(stats);

test("asteroids is played by keys, ranked, and watched to the same stats", async () => {
  const { url, client } = await serve();
  const page = await visit(url);
  await page.locator(".card").first().getByRole("link", { name: "Play Asteroids" }).click();
  await phase(page, "ready");
  await page.keyboard.press("Enter");
  await phase(page, "playing");

  for (const key of ["ArrowLeft", "Space", "ArrowUp"]) {
    await page.keyboard.down(key);
    await framesPass(page, 20);
  }
  await page.keyboard.press("Escape");
  await button(page, "End run and submit").click();
  await page.getByRole("dialog").getByText("Your best run takes rank 1.").waitFor();
  expect(await page.getByText("checksum").count()).toBe(0);

  const { version, boards } = await client.game("asteroids");
  const { input_bits } = await client.manifest("asteroids", version);
  const [entry] = (await client.board("asteroids", boards[0]?.name ?? "")).entries;
  const replay = await client.replay(entry?.run ?? "");
  const tape = Tape.decode(replay.tape, replay.frames, input_bits);
  const inputs = new Set(Array.from({ length: tape.frames }, (_, frame) => tape.input(frame)));
  expect(inputs.size, "each key changed the input").toBeGreaterThanOrEqual(3);

  await page.getByRole("link", { name: "Watch the run by" }).click();
  await expect.poll(() => page.getByRole("slider").inputValue()).toBe(String(replay.frames));
  await page.locator(".transport").getByRole("button", { name: "Play" }).waitFor();
  await expect.poll(() => shownStats(page.locator(".readout"))).toEqual(visible(replay.stats));
  expect(await shownStats(page.locator(".certificate"))).toEqual(visible(replay.stats));
});

async function botGame(seed: string) {
  const text = await output(BOT, ["play", seed, String(TEN_MINUTES)]);
  const { stats, finished } = parseJson(text) as { stats: Stats; finished: boolean };
  return { text, take: JSON.parse(text) as Take, stats, finished };
}

async function sdkScript(): Promise<string> {
  const entryPoints = [join(ROOT, "sdk/js/src/index.ts")];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    globalName: "sdk",
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

test.each(["1", "2", "18446744073709551615"])(
  "the bot's game on seed %s has the same stats natively, in wasmtime and in Chromium",
  async (seed) => {
    const native = await botGame(seed);
    expect(native.stats.score).toBeGreaterThan(0n);

    const file = join(await scratchFolder(), "bot.json");
    await writeFile(file, native.text);
    const inWasmtime = parseJson(await output(REPRISE, ["verify", GAME_TOML, file, "--json"]));
    expect(inWasmtime).toMatchObject({ stats: native.stats, finished: native.finished });

    const { url } = await serve();
    const page = await visit("about:blank");
    await page.route(`${url}/blank`, (route) =>
      route.fulfill({ contentType: "text/html", body: "" }),
    );
    await page.goto(`${url}/blank`);
    await page.addScriptTag({ content: await sdkScript() });
    const inChromium = await page.evaluate(async (take) => {
      const client = new sdk.Client({ url: location.origin });
      const manifest = await client.manifest("asteroids", (await client.game("asteroids")).version);
      const cartridge = {
        manifest,
        module: await WebAssembly.compile(await client.module(manifest)),
      };
      const tape = sdk.Tape.decode(take.tape, take.frames, manifest.input_bits);
      const game = await sdk.GameInstance.start(cartridge, take.seed);
      let wordsDrawn = 0;
      while (game.frame < take.frames) {
        game.step(tape.input(game.frame));
        wordsDrawn += game.scene().length;
      }
      return {
        blind: (await sdk.verify(cartridge, take)).stats,
        drawing: game.stats(),
        wordsDrawn,
      };
    }, native.take);
    expect(inChromium).toMatchObject({ blind: native.stats, drawing: native.stats });
    expect(inChromium.wordsDrawn).toBeGreaterThan(native.take.frames);
  },
);

test("the viewer, with the game's own view drawing, takes a bot's game to the same stats", async () => {
  const { take, stats, finished } = await botGame("3");
  const { url, client } = await serve();
  const { name: game, version } = await client.game("asteroids");
  const player = { id: "bot", name: "Bot" };
  const labels = { format: 1, id: "r1", level: "online", receipt: `.${btoa("{}")}.` };
  const body = stringifyJson({ ...take, ...labels, game, version, player, finished, stats });

  // The server would take this run only ten minutes after issuing its ticket.
  const page = await visit(url);
  await page.route("**/v1/runs/bot/replay", (route) => route.fulfill({ body }));
  await page.goto(`${url}/#/runs/bot`);
  const position = async () => Number(await page.getByRole("slider").inputValue());
  await button(page, "8×").click();
  await expect.poll(position).toBeGreaterThan(600);
  await page.getByRole("slider").fill(String(take.frames - 600));
  await expect.poll(position).toBe(take.frames);
  await expect.poll(() => shownStats(page.locator(".readout"))).toEqual(visible(stats));
});
