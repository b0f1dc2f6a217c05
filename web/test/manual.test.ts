import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "vite";
import { beforeAll, expect, test } from "vitest";
import { serveBarePage } from "./support/bare-page.ts";
import { example, output, REPRISE, ROOT, scratchFolder } from "./support/binaries.ts";
import { useBrowser } from "./support/browser.ts";
import { gateway } from "./support/gateway.ts";
import { serve, walker } from "./support/server.ts";

const visit = useBrowser();
let size: { sdk_gzip_kib: number };

beforeAll(async () => {
  await output("node_modules/.bin/tsc", ["--project", "sdk/js/tsconfig.build.json"]);
  size = JSON.parse(await output(process.execPath, ["sdk/js/bundle.js"]));
});

test("the whole SDK with its module is at most 100 KiB, gzipped", () => {
  expect(size.sdk_gzip_kib).toBeLessThanOrEqual(100);
});

test("the manual's example runs in Node on the built package, and prints what it says", async () => {
  const { url } = await serve(await walker());
  const { code, after } = await example("rank.mjs");
  const script = ["--input-type=module", "--eval", code];
  const printed = await output(process.execPath, script, { REPRISE_URL: url });
  expect(after).toContain(`\`\`\`text\n${printed}\`\`\``);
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

test("Vite finds the module in the built package", async () => {
  const root = await scratchFolder();
  const input = join(root, "main.js");
  await writeFile(input, 'import { Reprise } from "@reprise/sdk"; Reprise.open({ url: "" });');
  const built = await build({
    root,
    configFile: false,
    logLevel: "silent",
    resolve: { alias: { "@reprise/sdk": join(ROOT, "sdk/js/dist/index.js") } },
    build: { write: false, rollupOptions: { input } },
  });
  expect(built).toHaveProperty(
    "output",
    expect.arrayContaining([
      expect.objectContaining({ fileName: expect.stringMatching(/\.wasm$/) }),
    ]),
  );
});
