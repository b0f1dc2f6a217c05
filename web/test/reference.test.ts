import { expect, test } from "vitest";
import { useBrowser } from "./support/browser.ts";
import { serve } from "./support/server.ts";

const visit = useBrowser();

test("the API's reference lists every call, and leads from one to its fields", async () => {
  const { url } = await serve();
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  const page = await visit(`${url}/api.html`);
  const find = page.getByLabel("Find a call");
  await find.waitFor();
  expect(await page.locator("details").count()).toBe(
    Object.values<object>(paths).flatMap(Object.keys).length,
  );

  await find.fill("PUT /v1/tickets");
  await expect.poll(() => page.locator("details").count()).toBe(1);
  await page.getByText("Submits a ticket's run.").click();
  await page.getByRole("link", { name: "RunRequest" }).click();
  expect(await page.locator(":target dt code").allTextContents()).toContain("sha256");
});
