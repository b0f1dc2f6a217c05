import { join } from "node:path";
import { expect, test } from "vitest";
import { output, STORM, scratchFolder } from "./support/binaries.ts";
import { button, FAILED_REQUESTS, PHONE, shownStats, useBrowser } from "./support/browser.ts";
import { operatorOf, signIn } from "./support/console.ts";
import { serve, walker } from "./support/server.ts";

const visit = useBrowser();
const SECONDS = 3 * 86_400;

async function serveWithOperator() {
  const server = await serve(await walker());
  return { url: server.url, ...(await operatorOf(server)) };
}

test("three days of one failure show as an exact count, and as few rows on the meter", async () => {
  const { url, reprise, token } = await serveWithOperator();
  const key = await reprise("telemetry", "add", "storm");
  await output(STORM, [join(await scratchFolder(), "device"), url, key]);

  for (const device of [{}, PHONE]) {
    const page = await visit(`${url}/console.html#/telemetry`, device);
    await signIn(page, token);
    const cells = page.getByRole("row", { name: "disk_full" }).getByRole("cell");
    await cells.first().waitFor();
    const number = (text = "") => Number(text.replaceAll(",", ""));
    const [events, heldBack, rows] = (await cells.allTextContents()).map(number);
    expect(events).toBe(15 * SECONDS);
    expect(rows).toBeLessThanOrEqual(500 + SECONDS / 10);
    expect(rows).toBe(15 * SECONDS - (heldBack ?? 0));
    await page.getByText("holding back rows of saves_failed: disk_full").waitFor();

    await page.getByRole("button", { name: "levels_loaded" }).click();
    const loads = page.getByRole("row", { name: "forest" }).getByRole("cell").last();
    const meter = await shownStats(page.getByRole("region", { name: "Meter" }));
    expect(number(meter.Rows)).toBe((rows ?? 0) + number(await loads.innerText()));
    await page.getByRole("img", { name: "latency of levels_loaded" }).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  }
});

test("the console takes only the operator's token, and forgets it on signing out", async () => {
  const { url, reprise, token } = await serveWithOperator();
  const page = await visit(`${url}/console.html#/telemetry`, { expectedErrors: FAILED_REQUESTS });
  await signIn(page, "wrong ✗");
  await page.getByText("That is not the operator's token.").waitFor();
  await signIn(page, token);
  await page.getByText("No apps yet").waitFor();

  await reprise("telemetry", "add", "quiet", "--daily-batches=0");
  await page.reload();
  await page.getByText("Nothing was reported in this period.").waitFor();
  await page.getByText("The app has used its batches for today.").waitFor();

  await button(page, "Sign out").click();
  await page.reload();
  await button(page, "Sign in").waitFor();
});
