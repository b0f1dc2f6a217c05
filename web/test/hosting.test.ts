import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Client, Tape } from "@reprise/sdk";
import type { FrameLocator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { scratchFolder } from "./support/binaries.ts";
import { FAILED_REQUESTS, openProfile, openTab, useBrowser } from "./support/browser.ts";
import { host, playHosted, snippet } from "./support/host.ts";
import { serve, serveFrom } from "./support/server.ts";
import { stars } from "./support/stars.ts";

const visit = useBrowser();

/** What the manual says that a sandboxed frame needs of its host. */
const ANY_ORIGIN = { "access-control-allow-origin": "*" };

/** The manual's game, on a host of its own. */
async function hostGame(server: string, headers: Record<string, string> = ANY_ORIGIN) {
  const files = {
    "index.html": await snippet("game.html", server),
    "view.js": (await stars()).view,
  };
  return host("game", files, headers);
}

function portal(name: string, game: string, attributes = ""): Promise<string> {
  const frame = `<iframe src="${game}" width="600" height="400" ${attributes}></iframe>`;
  return host(name, { "index.html": frame });
}

async function players(client: Client): Promise<number> {
  return (await client.board("stars", "main")).total;
}

/** What the SDK says that it keeps there. */
function keeps(scope: Page | FrameLocator, url: string) {
  // Vitest rewrites an `import()` that it can see.
  const ask = new Function(
    "_",
    "url",
    `return import(url + "/reprise.js")
    .then(({ Reprise }) => Reprise.open({ url }))
    .then(({ keepsPlayer, keepsRuns }) => ({ keepsPlayer, keepsRuns }))`,
  );
  return scope.locator("body").evaluate(ask as () => unknown, url);
}

test("a game on a static host is ranked, under a strict policy, and keeps its player", async () => {
  const { url, client } = await serve(await stars());
  const site = await hostGame(url, {
    "content-security-policy": `default-src 'self'; style-src-attr 'unsafe-inline'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' ${url}; connect-src ${url}`,
    "cross-origin-embedder-policy": "require-corp",
  });
  const page = await visit(site);
  await playHosted(page);
  await page.reload();
  await playHosted(page);
  expect(await players(client)).toBe(1);
  expect(await keeps(page, url)).toEqual({ keepsPlayer: true, keepsRuns: true });
});

test("the page's own view draws the game, and its keys are what is ranked", async () => {
  const { url, client } = await serve(await stars());
  const page = await visit(await hostGame(url, {}));
  const canvas = page.locator("#stage canvas");
  await canvas.waitFor();
  await page.keyboard.down("ArrowLeft");
  await playHosted(page);

  const sky = (it: HTMLCanvasElement) =>
    it.getContext("2d")?.getImageData(0, 999, 1, 1).data.join();
  expect(await canvas.evaluate(sky)).toBe("20,26,58,255");
  const [entry] = (await client.board("stars", "main")).entries;
  const { tape, frames } = await client.replay(entry?.run ?? "");
  expect(Tape.decode(tape, frames, 2).input(frames - 1)).toBe(1n);
});

test("a browser that has the SDK is not sent it again", async () => {
  const { url } = await serve(await stars());
  for (const file of ["reprise.js", "reprise.wasm"]) {
    const tag = (await fetch(`${url}/${file}`)).headers.get("etag");
    const ask = (held: string) => fetch(`${url}/${file}`, { headers: { "if-none-match": held } });
    const again = await ask(`W/${tag}`);
    expect([again.status, again.headers.get("access-control-allow-origin")]).toEqual([304, "*"]);
    expect((await ask('"of-another-release"')).status).toBe(200);
  }
});

test("in a portal's frame it has one player for each portal", async () => {
  const { url, client } = await serve(await stars());
  const game = await hostGame(url);
  const [first, second] = [await portal("first", game), await portal("second", game)];
  const page = await (await openProfile(await scratchFolder(), { partitioned: true })).newPage();
  const counts = [];
  for (const site of [first, second, first]) {
    await page.goto(site);
    await playHosted(page.frameLocator("iframe"));
    counts.push(await players(client));
  }
  expect(counts).toEqual([1, 2, 2]);
});

test("in a sandboxed frame it is ranked, and says that it keeps nothing", async () => {
  const { url, client } = await serve(await stars());
  const page = await visit(await portal("portal", await hostGame(url), 'sandbox="allow-scripts"'));
  const frame = page.frameLocator("iframe");
  await playHosted(frame);
  await playHosted(frame);
  expect(await players(client)).toBe(1);
  expect(await keeps(frame, url)).toEqual({ keepsPlayer: false, keepsRuns: false });
});

test("where the player has blocked sites' data it is ranked too", async () => {
  const { url, client } = await serve(await stars());
  const profile = await scratchFolder();
  const blocked = { profile: { default_content_setting_values: { cookies: 2 } } };
  await mkdir(join(profile, "Default"));
  await writeFile(join(profile, "Default/Preferences"), JSON.stringify(blocked));
  const site = await portal("portal", await hostGame(url));
  const frame = (await openTab(await openProfile(profile), site)).frameLocator("iframe");
  await playHosted(frame);
  expect(await players(client)).toBe(1);
  expect(await keeps(frame, url)).toEqual({ keepsPlayer: false, keepsRuns: false });
});

test("a portal's save data keeps the player of a sandboxed frame", async () => {
  const { url, client } = await serve(await stars());
  const opening = await snippet("portal.js", url);
  const html = (await snippet("game.html", url)).replace(/const reprise = .*/, opening);
  const api = "<script>const portal = { load: loadData, save: saveData };</script>";
  const game = await host(
    "game",
    { "index.html": api + html, "view.js": (await stars()).view },
    ANY_ORIGIN,
  );
  const saved = new Map<string, string>();
  const page = await visit("about:blank");
  await page.exposeFunction("loadData", (key: string) => saved.get(key));
  await page.exposeFunction("saveData", (key: string, value: string) => void saved.set(key, value));

  const site = await portal("portal", game, 'sandbox="allow-scripts"');
  for (const _ of ["first visit", "second visit"]) {
    await page.goto(site);
    await playHosted(page.frameLocator("iframe"));
  }
  expect(await players(client)).toBe(1);
  expect([...saved.keys()]).toEqual([`reprise ${url}`]);
});

test("a game's allowed origins let its frame in on any portal, and tell others why not", async () => {
  const files = { "index.html": "", "view.js": (await stars()).view };
  const [own, other] = [await host("game", files), await host("copy", files)];
  const folder = await scratchFolder();
  const config = join(folder, "reprise.toml");
  await writeFile(config, `origins.stars = ["${own}"]`);
  const { url } = await serveFrom(folder, [await stars()], [`--config=${config}`]);
  files["index.html"] = await snippet("game.html", url);

  await playHosted((await visit(await portal("portal", own))).frameLocator("iframe"));
  const expectedErrors = new RegExp(`${FAILED_REQUESTS.source}|may not use this game`);
  const page = await visit(other, { expectedErrors });
  await page.getByRole("alert").getByText(`pages of ${other} may not use this game`).waitFor();
});
