import { expect, test } from "vitest";
import { serveBarePage } from "./support/bare-page.ts";
import { example, output, REPRISE } from "./support/binaries.ts";
import { useBrowser } from "./support/browser.ts";
import { gateway } from "./support/gateway.ts";
import { serve, walker } from "./support/server.ts";

const visit = useBrowser();

test("the whole SDK with its module is at most 100 KiB, gzipped", async () => {
  const size = JSON.parse(await output(process.execPath, ["sdk/js/bundle.js"]));
  expect(size.sdk_gzip_kib).toBeLessThanOrEqual(100);
});

test("the manual's page reports to the server, with no bundler", async () => {
  const { url, database } = await serve(await walker());
  const key = await output(REPRISE, ["telemetry", "add", "game", `--database=${database}`]);
  const network = await gateway(url);
  const { code } = await example("report.js");
  await visit(await serveBarePage(network, code.replace("APP_KEY", key.trim())));
  await expect
    .poll(() => network.log)
    .toEqual([{ method: "POST", path: "/v1/telemetry", status: 204 }]);
});
