import { expect, test } from "vitest";
import { button, FAILED_REQUESTS, formatted, shownStats, useBrowser } from "./support/browser.ts";
import { echo, rival, serve, walker } from "./support/server.ts";
import { frameShown } from "./support/walking.ts";

const visit = useBrowser();

test("a name that is markup is shown as typed", async () => {
  const { url } = await serve(await walker());
  const name = '=<img src=x onerror="alert(1)"><b>&amp; 名 🚀';
  await rival(url, "walker", name, [1n]);
  const page = await visit(`${url}/#/games/walker/boards/main`);
  expect(await page.getByRole("rowheader").locator("bdi").textContent()).toBe(name);

  await page.getByRole("link", { name: "Watch" }).click();
  expect(await page.locator(".certificate h2").textContent()).toBe(name);
  await expect.poll(() => page.title()).toContain(name);
  expect(await page.locator("main :is(img, b)").count()).toBe(0);
});

test("a replay pauses, seeks both ways and changes speed by keyboard", async () => {
  const { url } = await serve(await walker());
  const verdict = await rival(url, "walker", "Rival", Array(100).fill(1n));
  const page = await visit(`${url}/#/runs/${verdict.id}`);
  const readout = () => shownStats(page.locator(".readout"));
  const lands = async (key: string, frame: number) => {
    await page.keyboard.press(key);
    await expect.poll(() => frameShown(page)).toBe(frame);
    await expect.poll(() => page.getByRole("slider").inputValue()).toBe(String(frame));
  };

  await expect.poll(readout).toEqual(formatted(verdict.stats));
  await button(page, "Play").waitFor();
  await lands(",", 99);
  await lands("Home", 0);
  await lands(".", 1);
  await lands("ArrowRight", 100);
  await page.getByRole("slider").fill("40");
  await expect.poll(() => frameShown(page)).toBe(40);
  await expect.poll(readout).not.toEqual(formatted(verdict.stats));

  await page.keyboard.press("+");
  await page.getByRole("button", { name: "2×", pressed: true }).waitFor();
  await lands("Space", 100);
  await expect.poll(readout).toEqual(formatted(verdict.stats));
});

test("what is missing, unplayable or unreachable says so", async () => {
  const { url, stop } = await serve({ ...(await walker()), view: undefined }, await echo());
  const { id } = await rival(url, "walker", "Rival", [1n]);
  const page = await visit(url, { expectedErrors: FAILED_REQUESTS });
  await page.locator(".card").nth(1).waitFor();

  const says = async (hash: string, text: string) => {
    await page.goto("about:blank");
    await page.goto(`${url}/#/${hash}`);
    await page.getByText(text).first().waitFor();
  };
  await says("games/nope", "Not found");
  await says("games/walker/boards/nope", "no board named “nope”");
  await says("runs/nope", "Not found");
  await says("runs/%E0", "no page at this address");
  await says(`runs/${id}`, "no view script");
  await says("games/walker", "cannot be played here");

  await stop();
  await page.getByRole("link", { name: "Games" }).click();
  // The list was seen before, and this game never.
  await page.getByRole("link", { name: /^Play echo/i }).click();
  await page.getByText("The server could not be reached.").waitFor();
  await button(page, "Try again").waitFor();
});
