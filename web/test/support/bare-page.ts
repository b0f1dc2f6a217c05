import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { LiveRun, Manifest, Reprise, RepriseOptions } from "@reprise/sdk";
import type { BrowserContext, Page } from "playwright-core";
import { output, ROOT } from "./binaries.ts";
import { openTab } from "./browser.ts";
import type { Gateway } from "./gateway.ts";

declare global {
  var reprise: Reprise;
  var manifest: Manifest;
  var live: LiveRun;
}

/** Three frames, which any seed of the walker survives. */
export const RECORDING = { frames: 3, tape: "IQM=" };

let bundled: Promise<unknown> | undefined;

/** The SDK's one-file build and its module, by path. */
export async function sdkFiles(): Promise<Gateway["files"]> {
  bundled ??= output(process.execPath, ["sdk/js/bundle.js"]);
  await bundled;
  const built = (name: string) => readFile(join(ROOT, "sdk/js/dist", name));
  return new Map([
    ["/reprise.js", { type: "text/javascript", body: await built("reprise.js") }],
    ["/reprise.wasm", { type: "application/wasm", body: await built("reprise.wasm") }],
  ]);
}

/** Serves `/game.html`, which runs `script` beside the SDK's files, with no bundler. */
export async function serveBarePage(network: Gateway, script: string): Promise<string> {
  const page = `<!doctype html><link rel="icon" href="data:,"><script type="module">${script}</script>`;
  network.files.set("/game.html", { type: "text/html", body: page });
  for (const [path, file] of await sdkFiles()) network.files.set(path, file);
  return `${network.url}/game.html`;
}

/** A tab with the SDK open as `reprise`, and the walker's `manifest`. */
export async function sdkTab(
  context: BrowserContext,
  network: Gateway,
  options: Partial<RepriseOptions> = {},
): Promise<Page> {
  const script = `
    import { Reprise } from "./reprise.js";
    const reprise = await Reprise.open({ url: location.origin, ...${JSON.stringify(options)} });
    const { version } = await reprise.client.game("walker");
    Object.assign(globalThis, { reprise, manifest: await reprise.client.manifest("walker", version) });`;
  const page = await openTab(context, await serveBarePage(network, script));
  await page.waitForFunction(() => globalThis.reprise);
  return page;
}

export function playRun(page: Page): Promise<{ kind: string; id?: string }> {
  return page.evaluate(async (recording) => {
    const run = await reprise.start(manifest);
    await run.finish(recording);
    return { kind: run.kind, id: run.id };
  }, RECORDING);
}

export function listed(page: Page): Promise<string[]> {
  return page.evaluate(() => reprise.runs.list().map(({ state }) => state));
}
