import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { listed, playRun, RECORDING, sdkTab } from "./support/bare-page.ts";
import { output, REPRISE, scratchFolder } from "./support/binaries.ts";
import { openProfile } from "./support/browser.ts";
import { gateway } from "./support/gateway.ts";
import { serve, walker } from "./support/server.ts";

async function setUp() {
  const server = await serve(await walker());
  const [network, profile] = [await gateway(server.url), await scratchFolder()];
  return { server, network, profile, browser: await openProfile(profile) };
}

const inEach = <T>(tabs: Page[], action: (tab: Page) => Promise<T>) =>
  Promise.all(tabs.map(action));

/** A tab waits for a sign-up or a request however slow the machine is. */
function stopDeadlines() {
  AbortSignal.timeout = () => new AbortController().signal;
}

/** A tab never takes a slow owner for a frozen one, as it would after 3 s. */
function stopLongTimers() {
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply: (set, _, [action, ms]) => set(ms >= 3_000 ? () => {} : action, ms),
  });
}

test("tabs that race make one player, share no ticket, and see one list", async () => {
  const { network, browser } = await setUp();
  await browser.addInitScript(stopDeadlines);
  const tabs = [await sdkTab(browser, network), await sdkTab(browser, network)];
  await inEach(tabs, (tab) => tab.evaluate(() => reprise.keepInStock(manifest)));
  expect(network.log.filter(({ path }) => path === "/v1/players")).toHaveLength(1);

  network.state = "cut";
  const runs = await inEach(Array(6).fill(tabs).flat(), playRun);
  const ids = runs.flatMap(({ id }) => id ?? []);
  expect([ids.length, new Set(ids).size]).toEqual([10, 10]);
  await expect.poll(() => inEach(tabs, listed)).toEqual(Array(2).fill(Array(10).fill("waiting")));

  network.state = "open";
  await tabs[1]?.evaluate(() => reprise.sendNow());
  await expect.poll(() => inEach(tabs, listed)).toEqual(Array(2).fill(Array(10).fill("accepted")));
  // A slow owner is taken for a frozen one, and the tab that replaces it may repeat a call.
  expect(network.verdicts().filter((status) => status !== 200)).toEqual(Array(10).fill(201));
});

/** Records the tables that a tab writes to, and keeps from it the news that its lock was taken. */
function spyAndDeafen() {
  const { put } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.put = function (...row) {
    sessionStorage.written += ` ${this.name}`;
    return put.apply(this, row);
  };
  const request = navigator.locks.request.bind(navigator.locks);
  navigator.locks.request = (...call: unknown[]) =>
    Reflect.apply(request, undefined, call).catch(() => new Promise(() => {}));
}

test("an owner that froze is replaced, and cannot write when it thaws", async () => {
  const { network, browser } = await setUp();
  browser.once("page", (page) => page.addInitScript(spyAndDeafen));
  const first = await sdkTab(browser, network);
  await first.reload();
  await first.waitForFunction(() => globalThis.reprise);
  let letThrough = () => {};
  network.beforeVerdict = () => {
    network.beforeVerdict = async () => {};
    return new Promise((resolve) => {
      letThrough = resolve;
    });
  };
  await playRun(first);
  await expect.poll(network.verdicts).toEqual([201]);
  expect(await first.evaluate(() => sessionStorage.written)).toContain("courier");
  await first.evaluate(() => sessionStorage.setItem("written", ""));
  const devtools = await browser.newCDPSession(first);
  await devtools.send("Debugger.enable");
  const paused = new Promise((resolve) => devtools.once("Debugger.paused", resolve));
  await first.evaluate("setTimeout(() => { debugger; })");
  await paused;

  const second = await sdkTab(browser, network);
  await playRun(second);
  await expect.poll(() => listed(second)).toEqual(["accepted", "accepted"]);

  letThrough();
  await devtools.send("Debugger.resume");
  const inLine = () => second.evaluate(async () => (await navigator.locks.query()).pending?.length);
  await expect.poll(inLine, { message: "the first tab has given way" }).toBe(1);
  expect(await first.evaluate(() => sessionStorage.written)).toBe("");
  await expect.poll(() => listed(first)).toEqual(["accepted", "accepted"]);
  expect(network.verdicts().sort()).toEqual([200, 201, 201]);

  await second.close();
  await playRun(first);
  await expect.poll(() => listed(first)).toEqual(Array(3).fill("accepted"));
});

/** Writes ever smaller pieces until not a kilobyte more fits. */
async function fillStorage() {
  const opening = indexedDB.open("junk");
  opening.onupgradeneeded = () => opening.result.createObjectStore("junk", { autoIncrement: true });
  await new Promise((resolve) => opening.addEventListener("success", resolve));
  for (let bytes = 65_536; bytes >= 1_024; ) {
    const transaction = opening.result.transaction("junk", "readwrite");
    transaction.objectStore("junk").add(crypto.getRandomValues(new Uint8Array(bytes)));
    const outcome = await new Promise<Event>((end) => {
      transaction.oncomplete = transaction.onabort = end;
    });
    if (outcome.type === "abort") bytes /= 2;
  }
  opening.result.close();
}

test("over quota, a run under way has its room, the next is refused by name, and both recover", async () => {
  const { network, browser } = await setUp();
  const devtools = await browser.newCDPSession(await browser.newPage());
  await devtools.send("Storage.overrideQuotaForOrigin", {
    origin: network.url,
    quotaSize: 1 << 20,
  });
  const tab = await sdkTab(browser, network);
  await tab.evaluate(async () => {
    // With no stock yet, it waits for a fresh ticket however slow the server is.
    globalThis.live = await reprise.start(manifest);
    await reprise.keepInStock(manifest);
  });

  await tab.evaluate(fillStorage);
  network.state = "cut";
  const long = { ...RECORDING, frames: 60_000, tape: "A".repeat(40_000) };
  await tab.evaluate((recording) => live.finish(recording), long);
  expect(await listed(tab)).toEqual(["waiting"]);
  await tab.evaluate(fillStorage);
  const start = () => tab.evaluate(() => reprise.start(manifest).catch((error) => error.name));
  expect(await start()).toBe("StorageFullError");
  expect(await tab.evaluate(() => reprise.stocks("walker"))).toMatchObject([{ tickets: 10 }]);

  await tab.evaluate(() => void indexedDB.deleteDatabase("junk"));
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: network.url });
  network.state = "open";
  await expect.poll(() => playRun(tab).catch(String)).toMatchObject({ kind: "fresh" });
  await expect.poll(() => listed(tab)).toEqual(["accepted", "waiting"]);
  await expect.poll(network.verdicts, { message: "the long run is sent, too fast" }).toContain(403);
});

test("a run is stored though the browser has closed the connection without a word", async () => {
  const { network, browser } = await setUp();
  const tab = await sdkTab(browser, network);
  await tab.evaluate(async (recording) => {
    const run = await reprise.start(manifest);
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...call) {
      IDBDatabase.prototype.transaction = transaction;
      this.close();
      return transaction.apply(this, call);
    };
    await run.finish(recording);
  }, RECORDING);
  await expect.poll(() => listed(tab)).toEqual(["accepted"]);
});

test.each([
  ["IndexedDB", "Object.defineProperty(globalThis, 'indexedDB', { value: undefined })"],
  ["Web Locks", "delete Navigator.prototype.locks"],
])("without %s a run is still ranked, and the SDK says that it keeps none", async (_, script) => {
  const { network, browser } = await setUp();
  await browser.addInitScript(script);
  const tab = await sdkTab(browser, network);
  expect(await tab.evaluate(() => reprise.keepsRuns)).toBe(false);
  await playRun(tab);
  await expect.poll(() => listed(tab)).toEqual(["accepted"]);
});

test("telemetry counts every tab's events from consent on, and keeps them across a restart", async () => {
  const { server, network, profile, browser } = await setUp();
  await browser.addInitScript(stopDeadlines);
  await browser.addInitScript(stopLongTimers);
  const cli = async (...args: string[]) =>
    (await output(REPRISE, [...args, `--database=${server.database}`])).trim();
  const key = await cli("telemetry", "add", "game");
  const options = { telemetry: { key, count: { saves_failed: ["disk_full"] } } };
  const [owner, other] = [
    await sdkTab(browser, network, options),
    await sdkTab(browser, network, options),
  ];

  await other.evaluate(async () => {
    reprise.telemetry?.emit("saves_failed", "disk_full");
    await reprise.telemetry?.turnOn();
  });
  await inEach([owner, other], (tab) =>
    tab.evaluate(() => {
      for (let n = 0; n < 20_000; n++) reprise.telemetry?.emit("saves_failed", "disk_full", n);
    }),
  );
  await playRun(other);
  await expect.poll(() => listed(owner)).toEqual(["accepted"]);
  await inEach([owner, other], (tab) => tab.evaluate(() => reprise.telemetry?.sync()));
  await browser.close();

  const reopened = await sdkTab(await openProfile(profile), network, options);
  await reopened.evaluate(() => reprise.telemetry?.flush());
  const books = () => reopened.evaluate(() => reprise.telemetry?.stats());
  await expect.poll(books).toMatchObject({ on: true, handed: 40_002, queued: 0 });
  const headers = { authorization: `Bearer ${await cli("token")}` };
  const report = await fetch(`${server.url}/v1/telemetry/apps/game?hours=24`, { headers });
  expect((await report.json()).sums).toEqual({
    saves_failed_sum: 40_000,
    runs_submitted_sum: 1,
    sends_delivered_sum: 1,
  });
});
