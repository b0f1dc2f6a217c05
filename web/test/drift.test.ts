import { Tape } from "@reprise/sdk";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { formatStat } from "../src/site/format.ts";
import { button, framesPass, PHONE, phase, shownStats, useBrowser } from "./support/browser.ts";
import { bundledFiles, scriptedInputs, start, verifiedStats } from "./support/bundled.ts";
import { serve } from "./support/server.ts";

const visit = useBrowser();
const DRIFT = 256n;

async function inputsOf(page: Page, client: Awaited<ReturnType<typeof serve>>["client"]) {
  const link = await page.getByRole("link", { name: "Watch this run" }).getAttribute("href");
  const replay = await client.replay(link?.split("/").at(-1) ?? "");
  const tape = Tape.decode(replay.tape, replay.frames, 9);
  return { replay, inputs: Array.from({ length: tape.frames }, (_, frame) => tape.input(frame)) };
}

test("a race by keys and mouse is ranked by its time, and watched to the same time", async () => {
  // One lap on a fast clock. The walls bring a car round, however it is steered.
  const files = await bundledFiles("drift");
  const toml = files.toml
    .replace("tick_rate = 60", "tick_rate = 600")
    .replace("value = 3", "value = 1");
  const { url, client } = await serve({ ...files, toml });
  const page = await visit(url, { viewport: { width: 480, height: 560 } });
  await button(page, "Play").click();
  await phase(page, "playing");

  const { x = 0, y = 0, width = 0 } = (await page.locator("iframe").boundingBox()) ?? {};
  await page.mouse.move(x + width * 0.6, y + 50);
  await page.mouse.down();
  await framesPass(page);
  await page.mouse.up();
  await page.keyboard.down("ArrowLeft");
  await framesPass(page);
  await page.keyboard.up("ArrowLeft");
  await page.getByRole("dialog").getByText("takes rank 1.").waitFor({ timeout: 100_000 });

  const { replay, inputs } = await inputsOf(page, client);
  const isAThirdRight = (input: bigint) => input >= DRIFT + 41n && input <= DRIFT + 43n;
  expect(inputs.some(isAThirdRight), "the mouse steers by degrees, and drifts").toBe(true);
  expect(inputs, "the key reaches full lock").toContain(BigInt.asUintN(8, -127n));
  const time = formatStat("time_ms", replay.stats.time_ms ?? 0n);
  expect(await page.locator(".headline").innerText()).toMatch(new RegExp(`^${time}\\s+time$`, "i"));
  await expect.poll(() => page.locator(".entries .value").allInnerTexts()).toEqual([time]);

  await page.getByRole("link", { name: "Watch this run" }).click();
  await page.locator(".readout").waitFor();
  await page.keyboard.press("End");
  await expect.poll(async () => (await shownStats(page.locator(".readout"))).time).toBe(time);
});

test("two thumbs steer and drift, and a race that is given up is not ranked", async () => {
  const { url, client } = await serve();
  const page = await visit(`${url}/#/games/drift`, PHONE);
  await button(page, "Play").tap();
  await phase(page, "playing");
  await framesPass(page);
  const screen = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove", ...xs: number[]) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: xs.map((x, id) => ({ x, y: 600, id })),
    });
  await touch("touchStart", 100);
  await touch("touchMove", 135);
  await touch("touchStart", 135, 320);
  await framesPass(page, 10);
  await page.keyboard.press("Escape");
  await button(page, "End run and submit").click();

  expect((await inputsOf(page, client)).inputs).toContain(DRIFT + 64n);
  expect((await client.board("drift", "main")).entries).toEqual([]);
});

async function race(seed: bigint, inputs: bigint[]) {
  const game = await start("drift", seed);
  for (const input of inputs) if (!game.over) game.step(input);
  return game;
}

test("a clean race has the same bits in V8 and in the sandbox, and suits no other seed", async () => {
  const inputs = await scriptedInputs("drift");
  const own = await race(0n, inputs);
  expect([own.over, own.stat("crashes")]).toEqual([true, 0n]);
  const racedMs = ((inputs.length - 120) * 1000) / 60;
  expect(Math.abs(Number(own.stat("time_ms")) - racedMs)).toBeLessThan(18);
  expect(await verifiedStats("drift", 9, inputs)).toEqual(own.stats());
  for (let seed = 1n; seed <= 20n; seed++) expect((await race(seed, inputs)).over).toBe(false);
});

test.each([
  ["lap_ms", 83_250n, "1:23.250"],
  ["lap_ms", -1_005n, "-0:01.005"],
  ["lap_ms", 3_723_004n, "1:02:03.004"],
  ["items", 250n, "250"],
])("the stat %s of %d is shown as %s", (name, value, shown) => {
  expect(formatStat(name, value)).toBe(shown);
});
