import { expect, test } from "vitest";
import {
  button,
  formatted,
  LAN_HOST,
  PHONE,
  phase,
  shownStats,
  useBrowser,
} from "./support/browser.ts";
import { gateway } from "./support/gateway.ts";
import { serve, walker } from "./support/server.ts";
import { frameShown, startWalking, stumble, walkUntil } from "./support/walking.ts";

const visit = useBrowser();

test("by keyboard alone, a newcomer plays, dies, is ranked, takes a name and watches", async () => {
  const { url, client } = await serve(await walker());
  const page = await visit("about:blank");
  const draws: string[] = [];
  page.on("request", (request) => request.url().endsWith("/tickets") && draws.push(request.url()));
  await page.goto(url);
  await page.getByText("No runs yet").waitFor();
  await phase(page, "ready");
  expect(draws, "no fresh ticket is drawn before play starts").toEqual([]);

  await startWalking(page);
  await walkUntil(page, 30);
  await stumble(page);
  await page.getByRole("dialog").getByText("Your best run takes rank 1.").waitFor();
  const [entry] = (await client.board("walker", "main")).entries;
  const replay = await client.replay(entry?.run ?? "");
  expect(replay).toMatchObject({ finished: true, frames: await frameShown(page) });
  expect(await page.locator(".headline strong").textContent()).toBe(formatted(replay.stats).score);

  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Tab", "Tab");
  await page.keyboard.type("Map & Pam");
  await press("Enter");
  await page.locator("tr[aria-current=true]", { hasText: "Map & Pam" }).waitFor();
  // The board may hear of the name before the form has its answer.
  await page.locator(".playing-as", { hasText: "Map & Pam" }).waitFor();

  await press("Tab", "Tab", "Tab", "Enter");
  await page.getByRole("heading", { name: "Map & Pam plays" }).waitFor();
  await expect.poll(() => shownStats(page.locator(".readout"))).toEqual(formatted(replay.stats));
});

test("a pause holds the game, hands the keyboard back and forth, and can end the run", async () => {
  const { url, client } = await serve(await walker());
  const page = await visit(url);
  const focused = () =>
    page.evaluate(() => document.activeElement?.role ?? document.activeElement?.localName);
  await startWalking(page);

  await page.keyboard.press("m");
  await button(page, "Unmute").waitFor();
  await page.keyboard.press("Escape");
  await phase(page, "paused");
  expect(await focused()).toBe("dialog");
  await page.keyboard.press("p");
  await phase(page, "playing");
  expect(await focused()).toBe("iframe");
  await walkUntil(page, (await frameShown(page)) + 5);

  await page.getByRole("heading", { name: "Top runs" }).click();
  await phase(page, "paused");
  const pausedAt = await frameShown(page);
  await button(page, "End run and submit").click();
  await page.getByRole("dialog").getByText("rank 1").waitFor();
  const [entry] = (await client.board("walker", "main")).entries;
  expect(await client.replay(entry?.run ?? "")).toMatchObject({
    finished: false,
    frames: pausedAt,
  });
});

test.each(["a link", "Back"])("leaving by %s in mid-run submits the run", async (way) => {
  const { url, client } = await serve(await walker());
  const page = await visit(`${url}/#/games`);
  await page.goto(`${url}/#/games/walker`);
  await startWalking(page);
  await walkUntil(page, 10);
  await (way === "Back" ? page.goBack() : page.getByRole("link", { name: "Games" }).click());
  await page.locator(".cabinet").waitFor({ state: "detached" });

  const entries = async () => (await client.board("walker", "main")).entries;
  await expect.poll(entries).toHaveLength(1);
  const [entry] = await entries();
  expect((await client.replay(entry?.run ?? "")).frames).toBeGreaterThanOrEqual(10);
});

test("on a phone at a plain-http address, the run fills the screen and touch plays it", async () => {
  const { url } = await serve(await walker());
  const page = await visit(url.replace("127.0.0.1", LAN_HOST), PHONE);
  expect(await page.evaluate(() => "subtle" in crypto)).toBe(false);
  await page.getByText("This browser cannot keep runs").waitFor();

  await button(page, "Play").tap();
  await walkUntil(page, 5);
  const stage = await page.locator("iframe").boundingBox();
  expect(stage?.width).toBe(PHONE.viewport.width);
  expect(stage?.height).toBeGreaterThan(PHONE.viewport.height * 0.9);

  await button(page, "Pause").tap();
  await button(page, "Resume").tap();
  await phase(page, "playing");
  await page.locator("iframe").tap();
  await page.getByRole("dialog").getByText("rank 1").waitFor();
  const pageWidth = () => page.evaluate(() => document.documentElement.scrollWidth);
  expect(await pageWidth()).toBe(PHONE.viewport.width);

  const player = await page.locator(".playing-as").textContent();
  await page.getByRole("link", { name: "Watch this run" }).tap();
  await page.reload();
  await expect.poll(() => page.locator(".playing-as").textContent()).toBe(player);
  await page.getByRole("slider").waitFor();
  expect(await pageWidth()).toBe(PHONE.viewport.width);
});

test("a player whom the server has forgotten plays on as a new one", async () => {
  const network = await gateway((await serve(await walker())).url);
  const forgetful = await serve(await walker());
  const page = await visit(network.url, { expectedErrors: /401/ });
  await page.getByText("Ready for 10 runs offline.").waitFor();
  network.leadTo(forgetful.url);
  await page.reload();
  await startWalking(page);
  await stumble(page);
  await page.getByRole("dialog").getByText("rank 1").waitFor();
});
