import { join } from "node:path";
import type { Route } from "playwright-core";
import { expect, test } from "vitest";
import { output, REPRISE, scratchFolder } from "./support/binaries.ts";
import { button, FAILED_REQUESTS, SIDEWAYS_PHONE, useBrowser } from "./support/browser.ts";
import { serve, walker } from "./support/server.ts";
import { startWalking, stumble } from "./support/walking.ts";

const visit = useBrowser();
const SUBMISSIONS = "**/v1/tickets/*/run";

function busy(route: Route, retryAfter: number) {
  return route.fulfill({
    status: 503,
    headers: { "content-type": "application/problem+json", "retry-after": String(retryAfter) },
    json: { status: 503, title: "Busy", code: "busy", detail: "every replay slot is taken" },
  });
}

test("a run that a busy server turned away outlasts a new run and a reload, which sends it", async () => {
  const { url, manifests } = await serve(await walker());
  const page = await visit(url, { expectedErrors: FAILED_REQUESTS });
  const sent: string[] = [];
  page.on("request", (request) => request.method() === "PUT" && sent.push(request.url()));
  const waiting = page.getByText("The server is busy. Trying again in 1 s");
  await page.route(SUBMISSIONS, (route) => busy(route, sent.length === 1 ? 1 : 60));

  const drawn = page.waitForResponse("**/tickets");
  await startWalking(page);
  await Promise.all([waiting.waitFor(), stumble(page)]);
  await page.getByText("Every replay slot is taken. Your run is kept on this device.").waitFor();
  const { expires_at } = await (await drawn).json();
  expect(await page.locator(".kept time").getAttribute("datetime")).toBe(expires_at);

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
  await page.getByText("rank 1").waitFor();

  await page.reload();
  await page.getByRole("region", { name: "Earlier runs" }).getByText("Verified").waitFor();
  expect(sent.map((ticket) => ticket === sent[0])).toEqual([true, true, false, true]);
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual(["reprise.token"]);
});

test("on a phone held sideways, a kept run and its verdict leave every button whole", async () => {
  const { url } = await serve();
  const page = await visit(url, { ...SIDEWAYS_PHONE, expectedErrors: FAILED_REQUESTS });
  const hiddenHeight = () =>
    page.getByRole("dialog").evaluate((screen) => screen.scrollHeight - screen.clientHeight);
  await page.route(SUBMISSIONS, (route) => busy(route, 60), { times: 1 });
  for (const name of ["Play", "Pause", "End run and submit"]) await button(page, name).tap();
  await button(page, "Send again").waitFor();
  expect(await hiddenHeight()).toBe(0);

  await button(page, "Send again").tap();
  await page.getByText("rank 1").waitFor();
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
  await page.getByText("Your best run takes rank 1.").waitFor();
  const verdict = answers[0]?.verdict;
  expect(answers).toEqual([201, 200].map((status) => ({ status, verdict })));
  expect((await client.board("walker", "main")).entries).toMatchObject([{ run: verdict?.id }]);
});

test("a view that meddles with the simulation is refused, with the cause", async () => {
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
  expect(await button(page, "Send again").count()).toBe(0);
  expect((await client.board("walker", "main")).entries).toEqual([]);
});
