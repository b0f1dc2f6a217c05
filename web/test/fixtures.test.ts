// The browsers' storage in `fixtures`, which every release must open.

import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import type { Manifest, Reprise } from "@reprise/sdk";
import type { Page, Request, Route } from "playwright-core";
import { expect, test } from "vitest";
import { listed, playRun, RECORDING, sdkFiles } from "./support/bare-page.ts";
import { ROOT } from "./support/binaries.ts";
import { FAILED_REQUESTS, useBrowser } from "./support/browser.ts";
import { serve, walker } from "./support/server.ts";
import { dumpSiteData, loadSiteData, type SiteData } from "./support/site-data.ts";

declare const openSdk: (options?: object) => Promise<Reprise>;

const visit = useBrowser();
const HOME = join(ROOT, "fixtures/browser");
/** A database is named for its server. The test answers all requests to it. */
const ORIGIN = "http://fixture.localhost";
const MADE_AT = Date.parse("2030-01-01T00:00:00Z");
const TELEMETRY = { key: "key", count: { saves_failed: ["disk_full"] } };
const PAGE = `<link rel="icon" href="data:,"><script type="module">
  import { Reprise } from "./reprise.js";
  globalThis.openSdk = async (options) =>
    (globalThis.reprise = await Reprise.open({ url: origin, ...options }));
</script>`;

/** A browser with nothing stored, whose clock stands still. */
async function device(now: number) {
  const files = await sdkFiles();
  files.set("/", { type: "text/html", body: PAGE });
  const page = await visit("about:blank", { expectedErrors: FAILED_REQUESTS });
  const server = { answer: (route: Route) => route.abort() };
  await page.clock.setFixedTime(now);
  await page.route(`${ORIGIN}/**`, (route) => {
    const file = files.get(new URL(route.request().url()).pathname);
    return file ? route.fulfill({ contentType: file.type, body: file.body }) : server.answer(route);
  });
  await page.goto(ORIGIN);
  return { page, server };
}

const openWithTelemetry = (page: Page) =>
  page.evaluate(async (telemetry) => void (await openSdk({ telemetry })), TELEMETRY);

/** As a frame does that has `localStorage` lent to it, and no IndexedDB. */
async function openOnLocalStorage(page: Page) {
  await page.reload();
  await page.evaluate(async () => {
    Object.defineProperty(globalThis, "indexedDB", { value: undefined });
    await openSdk({ playerStorage: localStorage });
  });
}

/** A ranked run, a waiting one, a stocked book, five events, and a player in each kind of storage. */
async function make(): Promise<string> {
  const { url, client } = await serve(await walker());
  const { page, server } = await device(MADE_AT);
  const forward = async (route: Route) =>
    route.fulfill({
      response: await route.fetch({ url: route.request().url().replace(ORIGIN, url) }),
    });
  server.answer = forward;
  await openOnLocalStorage(page);
  await page.evaluate(() => reprise.client.rename("Bob"));

  await page.reload();
  await openWithTelemetry(page);
  await page.evaluate(
    async (it) => {
      globalThis.manifest = it;
      await reprise.keepInStock(it);
    },
    await client.manifest("walker", (await client.game("walker")).version),
  );
  await playRun(page);
  await expect.poll(() => listed(page)).toEqual(["accepted"]);

  server.answer = (route) => route.abort();
  const tried = page.waitForRequest("**/run");
  await playRun(page);
  await tried;
  await page.evaluate(async () => {
    await reprise.telemetry?.turnOn();
    for (let n = 0; n < 5; n++) reprise.telemetry?.emit("saves_failed", "disk_full");
    await reprise.close();
  });
  return page.evaluate(dumpSiteData);
}

async function check(json: string) {
  const { localStorage, databases } = JSON.parse(json) as SiteData;
  const { page, server } = await device(MADE_AT + 3_600_000);
  const batches: string[] = [];
  await page.route("**/v1/telemetry", (route) => {
    batches.push(String(inflateSync(route.request().postDataBuffer()?.subarray(1) ?? "")));
    return route.fulfill({ status: 204 });
  });
  await page.evaluate(loadSiteData, json);
  await openWithTelemetry(page);

  const runs = await page.evaluate(() => reprise.runs.list());
  const [waiting] = runs.filter(({ state }) => state === "waiting");
  const ranked = runs.filter(({ state }) => state === "accepted");
  expect([runs.length, ranked]).toMatchObject([
    2,
    [{ verdict: { stats: { score: expect.any(BigInt) } } }],
  ]);
  const stocks = await page.evaluate(() => reprise.stocks("walker"));
  expect(stocks).toMatchObject([{ tickets: 9 }]);
  const stocked = await page.evaluate(async (version) => {
    const manifest = { name: "walker", version, input_bits: 4, limits: { max_frames: 9 } };
    const run = await reprise.start(manifest as Manifest);
    return { kind: run.kind, id: run.id };
  }, stocks[0]?.version);
  expect(stocked.kind).toBe("stocked");
  expect(runs.map(({ id }) => id)).not.toContain(stocked.id);

  // The server is a stand-in, so that this fixture rests on no other.
  const sent = new Map<string, Request>();
  const verdict = {
    id: waiting?.id,
    frames: 3,
    finished: false,
    stats: {},
    level: "offline",
    boards: [],
    receipt: "a.b.c",
  };
  server.answer = (route) => {
    const { pathname } = new URL(route.request().url());
    sent.set(pathname, route.request());
    return pathname.endsWith(`${waiting?.id}/run`)
      ? route.fulfill({ status: 201, json: verdict })
      : route.abort();
  };
  // A try that was under way may yet fail, and the clock would never end its backoff.
  const afterANudge = () => page.evaluate(() => reprise.sendNow()).then(() => listed(page));
  await expect
    .poll(async () => (await afterANudge()).sort())
    .toEqual(["accepted", "accepted", "playing"]);
  const submission = sent.get(`/v1/tickets/${waiting?.id}/run`);
  expect(submission?.postDataJSON()).toMatchObject(RECORDING);
  const token = String(databases[0]?.tables.player?.[0]?.[1]);
  expect(submission?.headers().authorization).toBe(`Bearer ${token}`);

  await page.evaluate(() => reprise.telemetry?.flush());
  await expect.poll(() => batches.join()).toContain("saves_failed");
  const books = await page.evaluate(() => reprise.telemetry?.stats());
  expect(books).toMatchObject({ on: true, dropped: { corrupt: 0 } });
  expect(books?.handed).toBeGreaterThanOrEqual(5);

  await openOnLocalStorage(page);
  const renaming = page.waitForRequest("**/v1/players/me");
  await page.evaluate(() => void reprise.client.rename("Carol").catch(() => {}));
  const lent = localStorage[`reprise ${ORIGIN}`]?.split(" ")[1];
  expect((await renaming).headers().authorization).toBe(`Bearer ${lent}`);
}

test("what this release stores is whole and still works; `MAKE_FIXTURE=N` keeps it as version N", async () => {
  const json = await make();
  await check(json);
  const version = process.env.MAKE_FIXTURE;
  if (version) await writeFile(join(HOME, `${version}.json`), json, { flag: "wx" });
});

test("every fixture is whole and still works", async () => {
  const names = await readdir(HOME);
  expect(names).toContain("1.json");
  for (const name of names) await check(await readFile(join(HOME, name), "utf8"));
});

test("a newer release's database is refused by name, and left untouched", async () => {
  const newer = (await readFile(join(HOME, "1.json"), "utf8")).replace(
    '"version": 1,',
    '"version": 99,',
  );
  const { page } = await device(MADE_AT);
  await page.evaluate(loadSiteData, newer);
  await expect(openWithTelemetry(page)).rejects.toThrow(
    /StorageNewerError: .* newer release of Reprise/,
  );
  expect(await page.evaluate(dumpSiteData)).toBe(newer);
});
