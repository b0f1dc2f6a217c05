// The SDK's use of IndexedDB, where the browser does what the specification lets it.

import { expect, test } from "vitest";
import { listed, playRun, sdkTab } from "./support/bare-page.ts";
import { useBrowser } from "./support/browser.ts";
import { gateway } from "./support/gateway.ts";
import { serve, walker } from "./support/server.ts";

const visit = useBrowser();

async function setUp() {
  const network = await gateway((await serve(await walker())).url);
  return { network, context: (await visit("about:blank")).context() };
}

const failureOfARead = () => reprise.stocks("walker").then(() => "none", String);

test("every transaction asks for the disk, and a run is finished only once its own is complete", async () => {
  const { network, context } = await setUp();
  const tab = await sdkTab(context, network);
  const seen = await tab.evaluate(async () => {
    const run = await reprise.start(manifest);
    const seen = new Set<string>();
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...row) {
      seen.add(this.transaction.durability);
      // In the capturing phase, so before the SDK hears of it.
      if (this.name === "tapes")
        this.transaction.addEventListener("complete", () => seen.add("complete"), true);
      return put.apply(this, row);
    };
    await run.finish({ frames: 3, tape: "IQM=" });
    return [...seen];
  });
  expect(seen).toEqual(["strict", "complete"]);
});

test("an open page lets a newer release upgrade, and then says why it cannot go on", async () => {
  const { network, context } = await setUp();
  const tab = await sdkTab(context, network);
  await tab.evaluate(async () => {
    const upgrade = indexedDB.open(`reprise ${origin}`, 99);
    await new Promise((done) => upgrade.addEventListener("success", done));
  });
  expect(await tab.evaluate(failureOfARead)).toMatch(/^StorageNewerError: .* newer release/);
});

test("opening again behind a tab that never lets go fails in time, and works once it has", async () => {
  const { network, context } = await setUp();
  await context.clock.install();
  const tab = await sdkTab(context, network);
  const holder = await tab.evaluateHandle(async () => {
    const opening = indexedDB.open(`reprise ${origin}`);
    await new Promise((done) => opening.addEventListener("success", done));
    const deleting = indexedDB.deleteDatabase(`reprise ${origin}`);
    await new Promise((done) => deleting.addEventListener("blocked", done));
    return opening.result;
  });

  let failure: string | undefined;
  const reading = tab.evaluate(failureOfARead).then((text) => {
    failure = text;
  });
  await expect.poll(() => context.clock.fastForward(10_000).then(() => failure)).toBeDefined();
  await reading;
  expect(failure).toMatch(/^StorageError: .* does not open/);

  await holder.evaluate((database) => database.close());
  await expect.poll(() => tab.evaluate(failureOfARead)).toBe("none");
  await tab.evaluate(() => reprise.close());
  expect(await tab.evaluate(failureOfARead)).toBe("StorageError: the SDK has been closed");
});

test("when the browser clears the site's data, the page plays on as a new player", async () => {
  const { network, context } = await setUp();
  const tab = await sdkTab(context, network);
  await playRun(tab);
  await expect.poll(() => listed(tab)).toEqual(["accepted"]);

  const devtools = await context.newCDPSession(tab);
  await devtools.send("Storage.clearDataForOrigin", {
    origin: network.url,
    storageTypes: "indexeddb",
  });
  const { id } = await playRun(tab);
  const runs = () => tab.evaluate(() => reprise.runs.list());
  await expect.poll(runs).toMatchObject([{ id, state: "accepted" }]);
  expect(network.log.filter(({ path }) => path === "/v1/players")).toHaveLength(2);
});
