import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { button, phase, useBrowser } from "./support/browser.ts";
import { rival, serve, walker } from "./support/server.ts";
import { frameShown, startWalking, stumble, walkUntil } from "./support/walking.ts";

const visit = useBrowser();
/** Longer than any run may fall behind without a pause. */
const HIDDEN_MS = 6_000;

/** Headless Chromium never hides a tab, so the stage is only told that it has. */
function setHidden(page: Page, value: boolean): Promise<void> {
  const stage = page.frameLocator("iframe").locator("html");
  return stage.evaluate((_, value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
}

// The server is right to refuse that level to a machine that stalls for 2 s, so this may try again.
test("a run on the site is witnessed, and a hidden tab is a pause that it declares", {
  retry: 2,
}, async () => {
  const game = await walker();
  const board = `[[boards]]\nname = "main"\npause_budget_secs = 60`;
  const { url } = await serve({ ...game, toml: `${game.toml}\n${board}` });
  await rival(url, "walker", "Bob", [15n, 15n, 15n]);
  const page = await visit(url);
  await startWalking(page);
  await walkUntil(page, 240);

  await setHidden(page, true);
  await phase(page, "paused");
  const after = await frameShown(page);
  await page.waitForTimeout(HIDDEN_MS);
  await setHidden(page, false);
  await page.keyboard.press("p");
  await walkUntil(page, after + 30);
  const answered = page.waitForResponse(/\/run$/);
  await stumble(page);

  const answer = await answered;
  expect(await answer.json()).toMatchObject({ level: "witnessed", not_witnessed: null });
  const { pauses, timings } = answer.request().postDataJSON().timeline;
  const pause = pauses.find((it: { after: number }) => it.after === after);
  expect(pause.millis).toBeGreaterThanOrEqual(HIDDEN_MS - 100);
  expect(timings.millis.length).toBeGreaterThanOrEqual(4);

  await page.goto(`${url}/#/games/walker/boards/main`);
  const levels = async () => (await page.locator(".entries .level").allTextContents()).sort();
  await expect.poll(levels).toEqual(["online", "witnessed"]);
  await button(page, "Witnessed only").click();
  await expect.poll(levels).toEqual(["witnessed"]);
});
