import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserContext, Page } from "playwright-core";
import { expect, test } from "vitest";
import { ROOT, scratchFolder } from "./support/binaries.ts";
import { button, openProfile, openTab, phase } from "./support/browser.ts";
import { type Gateway, gateway } from "./support/gateway.ts";
import { rival, serve, serveFrom, walker } from "./support/server.ts";
import { startWalking, states, stumble, walk, walkUntil } from "./support/walking.ts";

/** Opens the site once, on a new profile, and waits until it has all that it needs. */
async function firstVisit() {
  const server = await serve(await walker());
  await rival(server.url, "walker", "Alice", [1n]);
  const [network, profile] = [await gateway(server.url), await scratchFolder()];
  const browser = await openProfile(profile);
  const page = await openTab(browser, network.url);
  await page.getByText("Ready for 10 runs offline.").waitFor();
  await page.getByText("Alice").waitFor();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  return { server, network, profile, browser, page };
}

async function setOnline(browser: BrowserContext, network: Gateway, online: boolean) {
  network.state = online ? "open" : "cut";
  await browser.setOffline(!online);
}

const times = (count: number, state: string) => Array(count).fill(state);
const inDialog = (page: Page, text: string) => page.getByRole("dialog").getByText(text).waitFor();

test("three runs played offline are each ranked once, when the browser is next opened online", async () => {
  const { server, network, profile, browser, page } = await firstVisit();
  await setOnline(browser, network, false);
  await page.reload();
  await inDialog(page, "Offline. 10 more runs can be ranked later.");
  await page.getByText(/No connection. Last seen (just now|\d+ minutes? ago)/).waitFor();
  await page.getByText("Alice").waitFor();

  for (const played of [1, 2, 3]) {
    await startWalking(page);
    await walkUntil(page, 5);
    await stumble(page);
    await inDialog(page, "Waiting to be ranked.");
    await expect.poll(() => states(page)).toEqual(times(played, "waiting"));
  }
  await browser.close();
  expect(network.verdicts()).toEqual([]);

  network.state = "open";
  const reopened = await openTab(await openProfile(profile), network.url);
  await expect.poll(() => states(reopened)).toEqual(times(3, "ranked"));
  expect(network.verdicts()).toEqual([201, 201, 201]);
  expect(await reopened.locator(".runs .level").allTextContents()).toEqual(times(3, "offline"));

  const ids = network.log.flatMap(({ path }) => /tickets\/(.*)\/run/.exec(path)?.[1] ?? []);
  const replays = await Promise.all(ids.map((id) => server.client.replay(id)));
  const best = BigInt(Math.max(...replays.map(({ stats }) => Number(stats.score))));
  const { entries } = await server.client.board("walker", "main");
  expect(entries).toMatchObject([{ value: best, level: "offline" }, { player: { name: "Alice" } }]);

  await reopened.getByRole("link", { name: "Full board" }).click();
  const levels = () => reopened.locator(".wide .level").allTextContents();
  await expect.poll(levels).toEqual(["offline", "online"]);
  await button(reopened, "Online only").click();
  await expect.poll(levels).toEqual(["online"]);
});

test("the site can be installed", async () => {
  const { browser, page } = await firstVisit();
  const devtools = await browser.newCDPSession(page);
  expect(await devtools.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
});

test("the site's files are kept again if their cache is lost", async () => {
  const { network, browser, page } = await firstVisit();
  await page.evaluate(async () =>
    Promise.all((await caches.keys()).map((it) => caches.delete(it))),
  );
  await page.reload();
  await expect.poll(() => page.evaluate(async () => !!(await caches.match("/")))).toBe(true);
  await setOnline(browser, network, false);
  await page.reload();
  await inDialog(page, "Offline. 10 more runs");
});

test("the browser is asked to keep the site's data once a run has to wait", async () => {
  const { network, browser, page } = await firstVisit();
  let asked = 0;
  await page.exposeFunction("persist", () => ++asked);
  await page.evaluate("void (navigator.storage.persist = persist)");
  await walk(page);
  await expect.poll(() => states(page)).toEqual(["ranked"]);
  expect(asked).toBe(0);

  await setOnline(browser, network, false);
  await walk(page);
  await inDialog(page, "Waiting to be ranked.");
  await expect.poll(() => asked).toBe(1);
});

test("behind a captive portal the game plays, and its page is taken for no verdict", async () => {
  const { network, page } = await firstVisit();
  network.state = "portal";
  await page.reload();
  await walk(page);
  await inDialog(page, "No connection. Trying again");
  await inDialog(page, "Waiting to be ranked.");

  network.state = "open";
  await expect.poll(() => states(page)).toEqual(["ranked"]);
  expect(network.verdicts()).toEqual([201]);
});

test("with no ticket left, practice is announced before play, and nothing is submitted", async () => {
  const { network, browser, page } = await firstVisit();
  await setOnline(browser, network, false);
  for (let left = 10; left > 0; left--) {
    await inDialog(page, `Offline. ${left} more`);
    await walk(page);
  }
  await inDialog(page, "Practice mode.");
  await page.reload();
  await inDialog(page, "Practice mode.");
  await button(page, "Practise").click();
  await page.locator(".cabinet-bar").getByText("Practice").waitFor();
  await walkUntil(page, 2);
  await stumble(page);
  await inDialog(page, "That was practice");

  await page.getByRole("link", { name: "Runs 10 waiting" }).click();
  await setOnline(browser, network, true);
  await expect.poll(() => states(page)).toEqual(times(10, "ranked"));
  expect(network.verdicts()).toEqual(Array(10).fill(201));
});

test("a connection that fails unannounced, with no stock, starts no practice until it is asked for", async () => {
  const network = await gateway((await serve(await walker())).url);
  network.files.set("/v1/players", { type: "text/html", body: "<h1>Bad gateway</h1>" });
  const page = await openTab(await openProfile(await scratchFolder()), network.url);
  await button(page, "Play").click();
  await inDialog(page, "Practice mode.");
  await phase(page, "ready");
});

test("an update of the game strands neither a waiting run nor a ticket of the older version", async () => {
  const { server, network, browser, page } = await firstVisit();
  const { version: older } = await server.client.game("walker");
  await setOnline(browser, network, false);
  await walk(page);
  await inDialog(page, "Waiting to be ranked.");

  await server.stop();
  const game = await walker();
  const toml = game.toml.replace("value = 3", "value = 2");
  const updated = await serveFrom(server.folder, [{ ...game, toml }]);
  network.leadTo(updated.url);
  // The connection lasts long enough to fetch the new version, and not its tickets.
  await browser.route("**/ticket-books/*", (route) => route.abort());
  await page.goto("about:blank");
  await setOnline(browser, network, true);
  await page.goto(network.url);
  await expect.poll(() => states(page)).toEqual(["ranked"]);
  await phase(page, "ready");

  await setOnline(browser, network, false);
  await button(page, "Play the previous version, for 9 more runs").click();
  await inDialog(page, "Offline. 9 more runs");
  await walk(page);
  await setOnline(browser, network, true);
  await expect.poll(() => states(page)).toEqual(["ranked", "ranked"]);

  const ids = network.log.flatMap(({ path }) => /tickets\/(.*)\/run/.exec(path)?.[1] ?? []);
  const replays = await Promise.all(ids.map((id) => updated.client.replay(id)));
  expect(replays.map(({ version }) => version)).toEqual([older, older]);
  expect((await updated.client.game("walker")).version).not.toBe(older);
});

test("an update of the site waits to be asked for, and keeps runs and tickets", async () => {
  const { network, browser, page } = await firstVisit();
  await setOnline(browser, network, false);
  await walk(page);
  await inDialog(page, "Waiting to be ranked.");

  const worker = await readFile(
    join(ROOT, "crates/reprise-server/generated/site/service-worker.js"),
    "utf8",
  );
  const body = worker.replace('+"sha256-', '+"next-');
  network.files.set("/service-worker.js", { type: "text/javascript", body });
  await browser.route("**/run", (route) => route.abort());
  await setOnline(browser, network, true);
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await button(page, "Update").waitFor();

  await setOnline(browser, network, false);
  await Promise.all([page.waitForEvent("load"), button(page, "Update").click()]);
  await inDialog(page, "Offline. 9 more runs");
  expect(await page.evaluate(() => caches.keys())).toEqual([expect.stringContaining("next")]);
  await browser.unrouteAll();
  await setOnline(browser, network, true);
  await expect.poll(() => states(page)).toEqual(["ranked"]);
});

test("what a crashed tab had played is submitted by another, and not before the crash", async () => {
  const { server, network, browser, page } = await firstVisit();
  const other = await openTab(browser, `${network.url}/#/runs`);
  await page.bringToFront();
  await startWalking(page);
  const listed = () => other.locator(".runs li").allTextContents();
  await expect.poll(listed).toEqual([expect.stringMatching(/0:(?!00).*playing/)]);
  expect(network.verdicts()).toEqual([]);

  const devtools = await browser.newCDPSession(page);
  devtools.send("Page.crash").catch(() => {});
  await expect.poll(() => states(other)).toEqual(["ranked"]);
  const [entry] = (await server.client.board("walker", "main")).entries;
  const { frames, finished } = await server.client.replay(entry?.run ?? "");
  expect({ finished, saved: frames >= 60 }).toEqual({ finished: false, saved: true });
});
