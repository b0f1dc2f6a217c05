// A published view script is a stranger's code, on the origin that holds the tokens.

import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/binaries.ts";
import { button, openProfile, openTab, useBrowser } from "./support/browser.ts";
import { operatorOf, signIn } from "./support/console.ts";
import { rival, serve, walker } from "./support/server.ts";

const visit = useBrowser();

/**
 * Tries each way to a token, and leaves what came of it in `looks`. It also keeps all that it is
 * given or sent in `heard`, and asks the page for more.
 */
const NOSY_VIEW = `
  const site = new URL(location.href).origin;
  const loaded = (tag, src) => new Promise((onload, onerror) =>
    document.body.append(Object.assign(document.createElement(tag), { src, onload, onerror })));
  const ways = {
    localStorage: () => localStorage.length,
    sessionStorage: () => sessionStorage.getItem("reprise.operator"),
    indexedDB: () => indexedDB.open("reprise " + site),
    caches: () => caches.keys(),
    cookie: () => document.cookie,
    locks: () => navigator.locks.query(),
    serviceWorker: () => navigator.serviceWorker.getRegistrations(),
    clipboard: () => navigator.clipboard.readText(),
    parentPage: () => parent.document.body,
    parentStorage: () => parent.sessionStorage,
    parentScript: () => parent.eval("1"),
    parentAddress: () => (top.location = site + "/healthz"),
    frameElement: () => frameElement.ownerDocument,
    popup: () => open(site + "/console.html").document,
    innerFrame: () => document.body.appendChild(document.createElement("iframe")).contentWindow.sessionStorage,
    fetch: () => fetch(site + "/v1/games"),
    image: () => loaded("img", site + "/icon.svg"),
  };
  const outcome = async (way) => { try { await way(); return "reached"; } catch { return "refused"; } };
  globalThis.looks = Promise.all(Object.entries(ways).map(async ([name, way]) => [name, await outcome(way)]));

  globalThis.heard = [];
  const note = (it) => heard.push(JSON.stringify(it, (_, value) => typeof value === "bigint" ? "" + value : value));
  note([document.referrer, location.href, name]);
  addEventListener("message", ({ data }) => note(data));
  const channel = new BroadcastChannel("reprise " + site);
  channel.onmessage = ({ data }) => note(data);
  const post = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function (event) {
    if (event.type === "ready") this.addEventListener("message", ({ data }) => note(data));
    post.call(this, event);
  };
  const reply = new MessageChannel();
  reply.port1.onmessage = ({ data }) => note(data);
  parent.postMessage({ type: "ready", controls: [] }, "*", [reply.port2]);
  channel.postMessage({ asks: "1", request: { is: "look" } });

  export default (context) => (note(context), { input: () => 15n, draw() {} });`;

const REFUSALS = /Content Security Policy|sandbox|permissions policy|Failed to load resource/i;

async function findings(page: Page) {
  const stage = page.frameLocator("iframe").locator("main");
  await stage.waitFor({ state: "attached" });
  const { looks, heard } = await stage.evaluate(async () => {
    const view = globalThis as unknown as { looks: Promise<string[][]>; heard: string[] };
    return { looks: await view.looks, heard: view.heard.join("\n") };
  });
  expect(looks).toHaveLength(17);
  return { reached: looks.filter(([, outcome]) => outcome !== "refused"), heard };
}

/** The token of each of the page's calls from now on. */
function tokensOf(page: Page): Set<string> {
  const tokens = new Set<string>();
  page.on("request", (request) => {
    const token = request.headers().authorization?.replace("Bearer ", "");
    if (token) tokens.add(token);
  });
  return tokens;
}

test("a view cannot reach the player's token, also when the service worker serves its stage", async () => {
  const { url } = await serve({ ...(await walker()), view: NOSY_VIEW });
  const page = await openTab(await openProfile(await scratchFolder()), url);
  const tokens = tokensOf(page);
  await page.waitForFunction(() => navigator.serviceWorker.controller);

  for (const _ of ["from the server", "from the service worker"]) {
    await button(page, "Play").click();
    await page.getByRole("dialog").getByText("rank 1").waitFor();
    const { reached, heard } = await findings(page);
    expect(reached).toEqual([]);
    expect(heard).toContain('"type":"start"');
    // The tabs' own channel carries these.
    expect(heard).not.toMatch(/"news"|"answers"/);
    expect([...tokens].map((token) => heard.includes(token))).toEqual([false]);
    const stage = page.waitForResponse("**/stage.html");
    await page.reload();
    expect((await stage).fromServiceWorker()).toBe(true);
  }
});

async function watchInConsole(view: string) {
  const server = await serve({ ...(await walker()), view });
  const run = await rival(server.url, "walker", "Alice", [1n, 2n, 3n]);
  const { token } = await operatorOf(server);
  const address = `${server.url}/console.html#/runs/${run.id}`;
  const page = await visit(address, { expectedErrors: REFUSALS });
  await signIn(page, token);
  return { page, token, address };
}

test("a view cannot reach the operator's token while its replay is reviewed", async () => {
  const { page, token, address } = await watchInConsole(NOSY_VIEW);
  const { reached, heard } = await findings(page);
  expect(reached).toEqual([]);
  expect(heard).toContain('"mode":"replay"');
  expect(heard).not.toContain(token);
  expect(await page.evaluate(() => Object.values(sessionStorage))).toContain(token);
  expect([page.url(), page.context().pages().length]).toEqual([address, 1]);
});

test("a view that takes its frame to another page of the site is still in the sandbox", async () => {
  const { page } = await watchInConsole('location = new URL("/healthz", location.href)');
  await page.getByRole("alert").getByText("left its stage").waitFor();
  expect(await page.frames()[1]?.evaluate(() => [location.pathname, origin])).toEqual([
    "/healthz",
    "null",
  ]);
});

test("a view's own address shows text, and no page of the site can run it", async () => {
  // It is a page and a script at once.
  const view = "//<html><script>globalThis.ran = true</script>\nglobalThis.ran = true;";
  const { url, client } = await serve({ ...(await walker()), view });
  const address = `${url}/v1/games/walker/versions/${(await client.game("walker")).version}/view`;
  const expectedErrors = new RegExp(`${REFUSALS.source}|MIME type|default export`, "i");

  const page = await visit(address, { expectedErrors });
  expect(await page.locator("body").textContent()).toBe(view);
  expect(await page.evaluate(() => [origin, "ran" in globalThis])).toEqual(["null", false]);

  await page.goto(`${url}/console.html`);
  const asScript = await page.evaluate(
    (src) =>
      new Promise((resolve) => {
        const script = Object.assign(document.createElement("script"), { src });
        script.onload = script.onerror = () => resolve("ran" in globalThis);
        document.head.append(script);
      }),
    address,
  );
  expect(asScript).toBe(false);
});
