import { readFile } from "node:fs/promises";
import type { BrowserContextOptions } from "playwright-core";
import { expect, test } from "vitest";
import { button, FAILED_REQUESTS, PHONE, useBrowser } from "./support/browser.ts";
import { act, goTo, logged, operatorOf, ranks, signIn } from "./support/console.ts";
import { byHand, byMachine, contestant } from "./support/contestant.ts";
import { type GameFiles, serve, serveFrom, walker } from "./support/server.ts";

const visit = useBrowser();
const MARKUP = '=<img src=x onerror="alert(1)">';

async function withBoards(boards: string): Promise<GameFiles> {
  const game = await walker();
  return { ...game, toml: `boards = [${boards}]\n${game.toml}` };
}

async function open(
  server: { url: string; database: string },
  at: string,
  device: BrowserContextOptions = {},
) {
  const operator = await operatorOf(server);
  const options = { ...device, expectedErrors: FAILED_REQUESTS };
  const page = await visit(`${server.url}/console.html#/${at}`, options);
  await signIn(page, operator.token);
  return { page, ...operator };
}

// The walker scores about 30 for every frame, so a much longer run is a better one.
test("a held run is approved, hidden and restored, and the board follows", async () => {
  const server = await serve(await withBoards('{ name = "main", hold_flagged_top = 1 }'));
  const alice = await contestant(server.url, "walker", "Alice");
  await alice.play(byHand(1, 2));
  await (await contestant(server.url, "walker", "Bob")).play(byHand(2, 40));
  await alice.play(byMachine(3, 120));
  const names = async () =>
    (await server.client.board("walker", "main")).entries.map(({ player }) => player.name);

  const { page } = await open(server, "review");
  await page.getByText("1 flagged run to review, 1 held off the boards.").waitFor();
  await page.getByLabel("Signal").selectOption("Copied tape");
  await page.getByText("None of them is of this kind.").waitFor();
  await page.getByLabel("Signal").selectOption("Inhuman input");
  await page.getByRole("link", { name: "Watch" }).click();
  await page.getByText("main: held on arrival").waitFor();

  await button(page, "Hide run").click();
  await button(page, "Cancel").press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await names()).toEqual(["Bob", "Alice"]);
  await act(page, "Approve run");
  expect(await names()).toEqual(["Alice", "Bob"]);
  await act(page, "Hide run");
  expect(await names()).toEqual(["Bob", "Alice"]);
  await act(page, "Restore run");
  expect(await names()).toEqual(["Alice", "Bob"]);

  await page.locator(".transport").getByRole("button", { name: "Play" }).waitFor();
  await page.getByRole("figure", { name: "Whole run" }).locator(".over").click();
  await page.frameLocator("iframe").getByText("frame 60,").waitFor();
});

test("on a phone, a name that is markup is found, shown as typed, exported inert and changed", async () => {
  const server = await serve(await walker());
  await (await contestant(server.url, "walker", MARKUP)).play(byMachine(1, 120));
  const { page } = await open(server, "games/walker/main", PHONE);
  const fits = async () =>
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(
      PHONE.viewport.width,
    );
  await expect.poll(() => ranks(page)).toEqual([`1 ${MARKUP}`]);
  await fits();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export CSV").click(),
  ]);
  expect(download.suggestedFilename()).toBe("walker-main.csv");
  expect(await readFile(await download.path(), "utf8")).toContain(`\r\n1,"'=<img src=x`);
  await page.getByRole("link", { name: "Watch the run by" }).click();
  await page.getByRole("figure", { name: "Close-up" }).waitFor();
  await fits();

  await goTo(page, "Players");
  await page.getByLabel("Name or id").fill("IMG src");
  await button(page, "Find").click();
  await page.waitForURL(/search/);
  await page.getByRole("link", { name: MARKUP }).click();
  await button(page, "Rename").click();
  await page.getByLabel("Name", { exact: true }).fill(" ");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("The name has 0 characters").waitFor();
  await button(page, "Cancel").click();
  await act(page, "Rename", { Name: "Eve", Reason: MARKUP });
  await act(page, "Ban player");
  await act(page, "Unban player");
  await expect
    .poll(() => logged(page))
    .toEqual(["Unbanned Eve", "Banned Eve", `Renamed ${MARKUP} to Eve`]);
  expect(await page.locator("q").allTextContents()).toEqual([MARKUP]);
  expect(await page.locator("main img").count()).toBe(0);
  await fits();
});

test("a wipe needs the board's name, and an old version can be retired", async () => {
  const first = await serve(await walker());
  await (await contestant(first.url, "walker", "Alice")).play(byHand(1, 10));
  await first.stop();
  const game = await walker();
  const changed = { ...game, toml: game.toml.replace("value = 3", "value = 4") };
  const { page, reprise } = await open(await serveFrom(first.folder, [changed]), "games");

  await act(page, "Retire");
  expect(await reprise("game", "list")).toMatch(/retired\n.*newest/);
  await page.getByRole("link", { name: "main" }).click();
  await button(page, "Wipe").click();
  await page.getByLabel("to confirm").fill("yes");
  await page.keyboard.press("Enter");
  await button(page, "Cancel").click();
  await expect.poll(() => ranks(page)).toEqual(["1 Alice"]);
  await act(page, "Wipe", { "to confirm": "main" });
  await page.getByText("Nobody is ranked here.").waitFor();
  await goTo(page, "Log");
  await expect
    .poll(async () => (await logged(page)).slice(0, 2))
    .toEqual(["Wiped 1 entry off walker, main", expect.stringMatching(/^Retired walker/)]);

  await reprise("token");
  // Not by its link, which is gone if the console has asked for something meanwhile.
  await page.goto(page.url().replace(/#.*/, "#/players"));
  await button(page, "Sign in").waitFor();
});

test("a version's mismatches are counted beside it", async () => {
  const server = await serve(await walker());
  const alice = await contestant(server.url, "walker", "Alice");
  for (const seed of [1, 2, 3]) await alice.play(byHand(seed, 10));
  const ticket = await alice.ticket();
  const run = { ...(await alice.rehearse(ticket, byHand(4, 10))), claimed: { score: -1n } };
  const refusal = alice.client.submit({ game: "walker", ticket, ...run });
  await expect(refusal).rejects.toMatchObject({ code: "result_mismatch" });

  const { page } = await open(server, "games");
  await page.getByText("4 runs · 1 mismatched (25%) · 0 failed").waitFor();
});

test("a run that is flagged while the queue is on show appears in it", async () => {
  const server = await serve(await walker());
  const { page } = await open(server, "review");
  await page.getByRole("heading", { name: "Review" }).waitFor();
  await page.clock.install();
  await page.reload();
  await page.getByText("Nothing to review.").waitFor();
  await (await contestant(server.url, "walker", "Eve")).play(byMachine(1, 120));
  await page.clock.runFor(31_000);
  await page.getByText("1 flagged run to review").waitFor();
});

test("a board names each sort key, and follows again after a refusal", async () => {
  const server = await serve(await withBoards('{ name = "main", then = [{ stat = "state" }] }'));
  const { page } = await open(server, "games");
  await page.route("**/live", (route) => route.fulfill({ status: 502 }), { times: 1 });
  await page.getByRole("link", { name: "main" }).click();
  await page.getByText("Nobody is ranked here.").waitFor();
  await (await contestant(server.url, "walker", "Alice")).play(byHand(1, 10));
  await expect.poll(() => ranks(page)).toEqual(["1 Alice"]);
  expect((await page.locator("thead th").allTextContents()).slice(2, 4)).toEqual([
    "score",
    "state",
  ]);
});

/** Shows what came of each way of looking for the token, and all that it was handed. */
const NOSY_VIEW = `
  const looks = [() => sessionStorage, () => parent.sessionStorage, () => parent.document];
  const attempt = (look) => { try { return JSON.stringify(look()); } catch (error) { return error.name; } };
  export default (context) => {
    const handed = JSON.stringify(context, (_, it) => (typeof it === "bigint" ? String(it) : it));
    context.root.textContent = [...looks.map(attempt), location.href, document.referrer, handed].join(" ");
    return { input: () => 0n, draw() {} };
  };`;

test("a view script cannot read the operator's token", async () => {
  const server = await serve({ ...(await walker()), view: NOSY_VIEW });
  const { id } = await (await contestant(server.url, "walker", "Alice")).play(byHand(1, 10));
  const { page, token } = await open(server, `runs/${id}`);
  const found = await page.frameLocator("iframe").getByText("stage.html").textContent();
  expect(found).toMatch(/^(SecurityError ){3}http/);
  expect(found).not.toContain(token);
});
