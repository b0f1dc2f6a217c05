import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/binaries.ts";
import { button, FAILED_REQUESTS, useBrowser } from "./support/browser.ts";
import { echo, rival, serve, serveFrom } from "./support/server.ts";

const visit = useBrowser();

const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const texts = (page: Page, selector: string) => () => page.locator(selector).allTextContents();
const ranks = (page: Page) => async () => (await texts(page, "tbody .rank")()).map(Number);
const span = (first: number, length: number) => Array.from({ length }, (_, n) => first + n);
const instant = (ms: number) => new Date(Math.ceil(ms / 1_000) * 1_000).toISOString();
const HOUR = 3_600_000;

async function rivals(url: string, scores: number[]) {
  for (const score of scores) await rival(url, "echo", `Rival ${score}`, [BigInt(score)]);
}

async function play(page: Page, start = "Play") {
  await button(page, start).click();
  await page.getByRole("dialog").getByText("Verified by replay").waitFor();
}

test("a board pages both ways in its URL, and marks the player's exact entry", async () => {
  const boards = { high: "", low: 'order = "asc"' };
  const { url } = await serve(await echo(boards, 9007199254740993n));
  await rivals(url, span(1, 24));
  const page = await visit(url);
  await play(page);

  await page.goto(`${url}/#/games/echo/boards/high?limit=10`);
  await expect.poll(ranks(page)).toEqual(span(1, 10));
  await button(page, "Next").click();
  await expect.poll(ranks(page)).toEqual(span(11, 10));
  await button(page, "Next").click();
  await expect.poll(ranks(page)).toEqual(span(21, 5));
  await page.reload();
  await expect.poll(ranks(page)).toEqual(span(21, 5));
  expect(await button(page, "Next").isDisabled()).toBe(true);
  await button(page, "Previous").click();
  await expect.poll(ranks(page)).toEqual(span(11, 10));

  const own = texts(page, "tr[aria-current=true] :is(.rank, .value)");
  await expect.poll(own).toEqual(["1", "9,007,199,254,740,993"]);
  await link(page, "low").click();
  await expect.poll(own).toEqual(["25", "9,007,199,254,740,993"]);
  await page.getByText("ahead of 4% of players").waitFor();
});

test("a player sees each board's word on a run, their neighbours, rivals and history", async () => {
  const boards = {
    main: 'then = [{ stat = "digit", order = "asc" }]',
    even: "where = { digit = 0 }",
  };
  const { url } = await serve(await echo(boards, 75n));
  await rivals(url, [10, 20, 30, 40, 50, 60, 70, 80]);
  const page = await visit(url);
  await play(page);
  expect(await texts(page, ".placings li > *")()).toEqual([
    "main",
    "#2",
    "even",
    "another kind of run",
  ]);

  await page.goto(`${url}/#/games/echo/boards/main?view=around&limit=3`);
  await expect.poll(ranks(page)).toEqual([1, 2, 3]);
  await page.goto(`${url}/#/games/echo/boards/main?view=around&limit=1`);
  await expect.poll(ranks(page)).toEqual([2]);
  expect(await texts(page, "thead th")()).toEqual(["#", "Player", "score", "digit", "Replay"]);

  await page.goto(`${url}/#/games/echo/boards/main`);
  await button(page, "Compare with Rival 20").click();
  await page.getByRole("link", { name: "Compare 1" }).click();
  await expect.poll(ranks(page)).toEqual([2, 8]);
  expect(await texts(page, ".value small")()).toEqual(["-55", "-5"]);

  await link(page, "My runs").click();
  await expect.poll(texts(page, ".history .value")).toEqual(["75", "5"]);
});

test("a board changes in place, but not while its page is hidden", async () => {
  const { url } = await serve(await echo());
  await rivals(url, span(1, 12));
  const viewport = { width: 800, height: 400 };
  const page = await visit(`${url}/#/games/echo/boards/main`, { viewport });
  await page.locator(".live.on").waitFor();
  const star = button(page, "Compare with Rival 3");
  await star.focus();
  const scrolled = await page.evaluate(() => scrollY);
  expect(scrolled).toBeGreaterThan(0);

  await rivals(url, [99]);
  await expect.poll(ranks(page)).toEqual(span(1, 13));
  expect(await page.evaluate(() => scrollY)).toBe(scrolled);
  expect(await star.evaluate((it) => it === document.activeElement)).toBe(true);

  const hide = (value: boolean) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  const hungUp = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/live"));
  await page.evaluate(hide, true);
  await hungUp;
  await rivals(url, [100]);
  await page.evaluate(hide, false);
  await expect.poll(ranks(page)).toEqual(span(1, 14));
});

test("a past period is in the archive, and times are the player's own", async () => {
  const folder = await scratchFolder();
  const before = await serveFrom(folder, [await echo()]);
  await rivals(before.url, [7]);
  await before.stop();
  // The board is filled from that run, and `ends` cuts its period short.
  const ends = instant(Date.now());
  const past = `period = "monthly"\ngrace_secs = 0\nends = ${ends}`;
  const future = "starts = 2999-06-01T00:00:00Z\nends = 2999-06-01T02:00:00Z";
  const { url, client, stop } = await serveFrom(folder, [await echo({ past, future })]);
  // `ends` was rounded up, and the archive is read once.
  await expect
    .poll(() => client.periods("echo", "past"))
    .toMatchObject({ periods: [{ final: true }] });

  const options = { timezoneId: "Asia/Tokyo", expectedErrors: FAILED_REQUESTS };
  const page = await visit(`${url}/#/games/echo/boards/future`, options);
  await page.getByText(/Jun 1, 2999, 9:00\s–\s11:00\sAM/).waitFor();
  await link(page, "past").click();
  await link(page, "Archive").click();
  await page.getByText("1 player · Final").waitFor();
  await page.locator(".periods a").click();
  await page.getByText("Rival 7").waitFor();
  const { periods } = await client.periods("echo", "past");
  expect(decodeURIComponent(page.url())).toContain(`period=${periods[0]?.start}`);

  await stop();
  await link(page, "Archive").click();
  await page.locator(".periods a").click();
  await page.getByText("Rival 7").waitFor();
  await page.getByText("No connection. Last seen").waitFor();
});

test("a challenge counts attempts, needs a connection, and hides others' replays", async () => {
  const cup = `ends = ${instant(Date.now() + 2.5 * HOUR)}\nchallenge = { attempts = 2 }`;
  const { url } = await serve(await echo({ main: "", cup }, 5n));
  const theirs = await rival(url, "echo", "Alice", [9n], "cup");
  const page = await visit(url, { expectedErrors: FAILED_REQUESTS });
  const dialog = page.getByRole("dialog");
  await page.getByText(/Ends in 2 h \d+ min · 2 of 2 attempts left/).waitFor();
  await link(page, "Take part: cup").click();
  await button(page, "Start an attempt").waitFor();

  await page.context().setOffline(true);
  await dialog.getByText("An attempt needs one to start.").waitFor();
  expect(await button(page, "Start an attempt").count()).toBe(0);
  await page.context().setOffline(false);

  await play(page, "Start an attempt");
  await dialog.getByText("Your best run takes rank 2.").waitFor();
  await dialog.getByText("1 of 2 attempts left").waitFor();
  await play(page, "Start an attempt");
  await dialog.getByText("0 of 2 attempts left").waitFor();
  expect(await button(page, "Start an attempt").count()).toBe(0);

  await link(page, "Full board").click();
  await page.locator(".wide").getByRole("img", { name: "Replay hidden until the close" }).waitFor();
  await page.getByRole("link", { name: "Watch" }).click();
  await page.locator(".certificate").waitFor();
  await page.getByRole("region", { name: "Top runs" }).getByText("Alice").waitFor();
  expect(await link(page, "Beat it").getAttribute("href")).toBe("#/games/echo/challenges/cup");
  await page.goto(`${url}/#/runs/${theirs.id}`);
  await page.getByRole("heading", { name: "Hidden until the close" }).waitFor();
});

test("an old version's replay is shown beside a board that the game has now", async () => {
  const before = await serve(await echo({ gone: "" }));
  const { id } = await rival(before.url, "echo", "Alice", [9n]);
  await before.stop();
  const game = await echo({ kept: "" });
  const newer = { ...game, toml: `tick_rate = 60\n${game.toml}` };
  const { url } = await serveFrom(before.folder, [newer]);

  const page = await visit(`${url}/#/runs/${id}`);
  expect(await link(page, "Full board").getAttribute("href")).toBe("#/games/echo/boards/kept");
});
