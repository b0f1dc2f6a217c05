import { expect, test } from "vitest";
import { output, REPRISE } from "./support/binaries.ts";
import { FAILED_REQUESTS, PHONE, useBrowser } from "./support/browser.ts";
import { gateway } from "./support/gateway.ts";
import { host, rows, snippet } from "./support/host.ts";
import { edit } from "./support/running.ts";
import { echo, rival, serve, walker } from "./support/server.ts";

const visit = useBrowser();
const MARKUP = '<img src=x onerror="alert(1)">';
const POLL_INTERVAL_MS = 15_000;

const steps = (count: number) => Array<bigint>(count).fill(1n);

/** One of the manual's pages, for the walker, whose runs can be of any length. */
async function forWalker(name: string, server: string): Promise<string> {
  return (await snippet(name, server)).replace('game="stars"', 'game="walker"');
}

function pageOf(server: string, boards: string): Promise<string> {
  const script = `<script type="module" src="${server}/reprise.js"></script>`;
  return host("blog", { "index.html": script + boards });
}

test("two lines show a board on another site, live, with names as text", async () => {
  const { url } = await serve(await walker());
  // The least that the manual says a policy needs, and a ban on parsing markup.
  const policy = `default-src 'none'; script-src ${url}; connect-src ${url}; img-src 'self'; require-trusted-types-for 'script'`;
  const files = { "index.html": await forWalker("board.html", url) };
  const page = await visit(await host("blog", files, { "content-security-policy": policy }));
  await page.getByRole("status").getByText("No runs yet.").waitFor();

  const short = await rival(url, "walker", MARKUP, steps(2));
  await expect.poll(() => rows(page)).toEqual([`1 | ${MARKUP} | ${short.stats.score}`]);
  const long = await rival(url, "walker", "نجمة 🌟", steps(20));
  await expect.poll(async () => (await rows(page)).length).toBe(2);

  const table = page.getByRole("table", { name: "walker" });
  const headings = await table.getByRole("columnheader").allTextContents();
  expect(headings).toEqual(["Rank", "Player", "Score"]);
  expect(await table.getByRole("rowheader").allTextContents()).toEqual(["نجمة 🌟", MARKUP]);
  expect(await table.getByRole("cell").nth(1).textContent()).toBe(`${long.stats.score}`);
  expect(await table.evaluate((it) => getComputedStyle(it).borderCollapse)).toBe("collapse");
  expect(await page.getByText("No runs yet.").count()).toBe(0);
});

test("the page's styles, words and format replace the element's", async () => {
  const { url } = await serve(await walker());
  for (const frames of [2, 12, 24]) await rival(url, "walker", `P${frames}`, steps(frames));
  const best = await rival(url, "walker", "Best", steps(60));
  const page = await visit(
    await host("blog", { "index.html": await forWalker("styled.html", url) }),
  );

  await page.getByRole("table", { name: "Meilleurs scores" }).waitFor();
  await page.getByRole("columnheader", { name: "Points" }).waitFor();
  expect(await rows(page)).toHaveLength(3);
  const value = page.getByRole("cell", { name: `${best.stats.score} pts` });
  expect(await value.evaluate((it) => getComputedStyle(it).color)).toBe("rgb(255, 215, 0)");
});

test("it follows its attributes, and fits the longest name and number on a phone", async () => {
  const low = 'order = "asc"\nstat = "digit"\nthen = [{ stat = "score", order = "desc" }]';
  const { url, client } = await serve(await echo({ high: 'stat = "score"', low }));
  const wide = "W".repeat(64);
  await rival(url, "echo", wide, [2n ** 63n - 1n]);
  await rival(url, "echo", "Second", [29n]);
  await rival(url, "echo", "Last", [10n]);
  const last = (await client.board("echo", "high")).entries[2]?.player.id;
  const tags = `<meta name="viewport" content="width=device-width">
    <reprise-board game="echo" limit="1" player="${last}"></reprise-board>`;
  const page = await visit(await pageOf(url, tags), PHONE);
  const board = page.locator("reprise-board");

  await expect
    .poll(() => rows(page))
    .toEqual([`1 | ${wide} | 9,223,372,036,854,775,807`, "3 | Last you | 10"]);
  expect(await page.locator("[aria-current] [part=name]").textContent()).toBe("Last");
  const { width } = PHONE.viewport;
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  expect((await page.getByText(wide).boundingBox())?.width).toBeLessThan(width / 2);

  await board.evaluate((it) => it.setAttribute("board", "low"));
  await expect.poll(() => rows(page)).toEqual(["1 | Last you | 0 | 10"]);
  await board.evaluate((it) => it.setAttribute("level", "witnessed"));
  await page.getByText("No runs yet.").waitFor();
});

test("when a board is given another stat its heading follows, and a time is shown as one", async () => {
  const game = await echo({ main: 'stat = "digit"' });
  const toml = game.toml.replace('"score"', '"best_lap_ms"');
  const { url, database, manifests } = await serve({ ...game, toml });
  await rival(url, "echo", "Quick", [83_257n]);
  const page = await visit(await pageOf(url, '<reprise-board game="echo"></reprise-board>'));
  const shown = async () => [
    await page.getByRole("columnheader").last().textContent(),
    await rows(page),
  ];
  await expect.poll(shown).toEqual(["Digit", ["1 | Quick | 7"]]);

  const [manifest = ""] = manifests;
  await edit(manifest, 'stat = "digit"', 'stat = "best_lap_ms"');
  const REPRISE_TOKEN = (await output(REPRISE, ["token", `--database=${database}`])).trim();
  await output(REPRISE, ["game", "publish", manifest, `--server=${url}`], { REPRISE_TOKEN });
  await expect.poll(shown).toEqual(["Best lap", ["1 | Quick | 1:23.257"]]);
});

test("each mistake is named in the element", async () => {
  const { url } = await serve(await walker());
  const notReprise = await host("other", {}, { "access-control-allow-origin": "*" });
  const mistakes = {
    "": "the attribute “game” is missing",
    'game="wlaker"': "there is no game “wlaker”",
    'game="walker" board="best"': "“walker” has no board “best”, only “main”",
    'game="walker" limit="ten"': "“limit” must be from 1 to 200, and is “ten”",
    'game="walker" level="high"': "level must be one of offline, online, witnessed",
    'game="walker" server="localhost"':
      "“server” must begin with https:// or http://, and is “localhost”",
    [`game="walker" server="${notReprise}"`]: `the answer (HTTP 404) did not come from a Reprise server (${notReprise})`,
  };
  const boards = Object.keys(mistakes).map((it) => `<reprise-board ${it}></reprise-board>`);
  const page = await visit(await pageOf(url, boards.join("")), { expectedErrors: FAILED_REQUESTS });
  await expect
    .poll(() => page.getByRole("alert").allTextContents())
    .toEqual(Object.values(mistakes).map((cause) => `The leaderboard cannot be shown: ${cause}.`));
});

test("the last rows stay while the server is out of reach, and it recovers", async () => {
  const { url } = await serve(await walker());
  await rival(url, "walker", "Early", steps(2));
  const network = await gateway(url);
  const site = await pageOf(network.url, '<reprise-board game="walker"></reprise-board>');
  const page = await visit(site, { expectedErrors: FAILED_REQUESTS });
  await page.getByText("Early").waitFor();

  network.state = "cut";
  await page.evaluate(() => document.querySelector("reprise-board")?.refresh());
  await page.getByRole("alert").getByText("out of date: the server could not be reached").waitFor();
  expect(await rows(page)).toHaveLength(1);

  network.state = "open";
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await expect.poll(() => page.locator("[part=error]").textContent()).toBe("");
});

test("eight boards leave the page its connections, and removing them hangs up", async () => {
  const { url } = await serve(await walker());
  const page = await visit("about:blank");
  const streams = new Set<unknown>();
  page.on("request", (request) => request.url().endsWith("/live") && streams.add(request));
  page.on("requestfailed", (request) => streams.delete(request));
  await page.clock.install();
  await page.goto(await pageOf(url, '<reprise-board game="walker"></reprise-board>'.repeat(8)));
  await expect.poll(() => page.getByText("No runs yet.").count()).toBe(8);
  await expect.poll(() => streams.size).toBe(3);

  await rival(url, "walker", "Late", steps(2));
  await page.clock.fastForward(POLL_INTERVAL_MS);
  await expect.poll(() => page.getByText("Late").count()).toBe(8);

  await page.evaluate(() => document.body.replaceChildren());
  await expect.poll(() => streams.size).toBe(0);
});
