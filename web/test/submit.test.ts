import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Route } from "playwright-core";
import { expect, test } from "vitest";
import { output, REPRISE, ROOT, scratchFolder } from "./support/binaries.ts";
import { button, FAILED_REQUESTS, SIDEWAYS_PHONE, useBrowser } from "./support/browser.ts";
import { rival, serve, walker } from "./support/server.ts";
import { startWalking, states, stumble } from "./support/walking.ts";

const visit = useBrowser();
const SUBMISSIONS = "**/v1/tickets/*/run";

function busy(route: Route, retryAfter: number) {
  return route.fulfill({
    status: 503,
    headers: { "content-type": "application/problem+json", "retry-after": String(retryAfter) },
    json: { status: 503, title: "Busy", code: "busy", detail: "every replay slot is taken" },
  });
}

test("a run that a busy server turned away can be exported, and goes with the next run", async () => {
  const { url, manifests } = await serve(await walker());
  const page = await visit(url, { expectedErrors: FAILED_REQUESTS });
  const sent: string[] = [];
  page.on("request", (request) => request.url().endsWith("/run") && sent.push(request.url()));
  const waiting = page.getByText("The server is busy. Trying again");
  await page.route(SUBMISSIONS, async (route) => {
    if (sent.length === 1) return busy(route, 1);
    await waiting.waitFor();
    return busy(route, 600);
  });

  const drawn = page.waitForResponse("**/tickets");
  await startWalking(page);
  await stumble(page);
  await page.getByText("The server is busy. It is kept on this device").waitFor();
  const { expires_at } = await (await drawn).json();
  const shown = await page.locator(".submission time").getAttribute("datetime");
  expect(Date.parse(shown ?? "") / 60_000).toBeCloseTo(Date.parse(expires_at) / 60_000, 0);

  const file = join(await scratchFolder(), "kept.json");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download replay").click(),
  ]);
  await download.saveAs(file);
  const verified = await output(REPRISE, ["verify", ...manifests, file, "--json"]);
  expect(JSON.parse(verified)).toMatchObject({ finished: true });

  await page.unroute(SUBMISSIONS);
  await page.getByRole("dialog").focus();
  await startWalking(page);
  await stumble(page);
  await expect.poll(() => states(page)).toEqual(["ranked", "ranked"]);
  expect(sent.map((ticket) => ticket === sent[0])).toEqual([true, true, false, true]);
});

test("on a phone held sideways, a kept run and its verdict leave every button whole", async () => {
  const { url } = await serve();
  const page = await visit(`${url}/#/games/asteroids`, {
    ...SIDEWAYS_PHONE,
    expectedErrors: FAILED_REQUESTS,
  });
  const hiddenHeight = () =>
    page.getByRole("dialog").evaluate((screen) => screen.scrollHeight - screen.clientHeight);
  await page.route(SUBMISSIONS, (route) => busy(route, 60), { times: 1 });
  for (const name of ["Play", "Pause", "End run and submit"]) await button(page, name).tap();
  await button(page, "Download replay").waitFor();
  expect(await hiddenHeight()).toBe(0);

  await page.evaluate(() => dispatchEvent(new Event("online")));
  await page.getByRole("dialog").getByText("rank 1").waitFor();
  expect(await hiddenHeight()).toBe(0);
});

test("a 201 that is lost on the way back makes one run, with one verdict", async () => {
  const { url, client } = await serve(await walker());
  const page = await visit(url, { expectedErrors: FAILED_REQUESTS });
  const answers: { status: number; verdict: { id: string } }[] = [];
  await page.route(SUBMISSIONS, async (route) => {
    const response = await route.fetch();
    answers.push({ status: response.status(), verdict: await response.json() });
    await (answers.length === 1 ? route.abort("connectionreset") : route.fulfill({ response }));
  });

  await startWalking(page);
  await stumble(page);
  await page.getByRole("dialog").getByText("Your best run takes rank 1.").waitFor();
  const verdict = answers[0]?.verdict;
  expect(answers).toEqual([201, 200].map((status) => ({ status, verdict })));
  expect((await client.board("walker", "main")).entries).toMatchObject([{ run: verdict?.id }]);
});

test("a view that meddles with the simulation is refused, and its tape kept until discarded", async () => {
  const game = await walker();
  const view = game.view?.replace(
    "reset:",
    "stepped: (game) => game.exports.reprise_step(0n), reset:",
  );
  const { url, client } = await serve({ ...game, view });
  const page = await visit(url, { expectedErrors: /422/ });
  await startWalking(page);
  await stumble(page);
  await page.locator(".refused", { hasText: "result_mismatch" }).waitFor();
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await page.reload();
  await expect.poll(() => states(page)).toEqual(["refused"]);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download replay").click(),
  ]);
  const verify = ["verify", "vectors/walker.toml", await download.path(), "--json"];
  const { stdout } = spawnSync(REPRISE, verify, { cwd: ROOT, encoding: "utf8" });
  expect(JSON.parse(stdout).desync).toMatchObject({ agreed: 0 });
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Discard").click();
  await page.getByText("Nothing played here yet.").waitFor();
  expect((await client.board("walker", "main")).entries).toEqual([]);
});

test("the rank shown is on the game's first board, whatever the others are called", async () => {
  const game = await walker();
  const boards = `[[boards]]\nname = "main"\nstat = "score"\n[[boards]]\nname = "least"\nstat = "score"\norder = "asc"\nfinished_only = false`;
  const { url } = await serve({ ...game, toml: `${game.toml}\n${boards}` });
  await rival(url, "walker", "Alice", []);
  const page = await visit(url);
  await startWalking(page);
  await stumble(page);
  await page.getByRole("dialog").getByText("Your best run takes rank 1.").waitFor();
});
