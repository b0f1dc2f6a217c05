import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { ROOT } from "./binaries.ts";

const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** A static host, at an address that browsers take for a secure site of its own. */
export async function host(
  name: string,
  files: Record<string, string | Uint8Array>,
  headers: Record<string, string> = {},
): Promise<string> {
  const listener = createServer(({ url = "/" }, response) => {
    const path = url === "/" ? "index.html" : url.slice(1);
    const [file, type = "text/plain"] = [files[path], MEDIA_TYPES[extname(path)]];
    const status = file !== undefined ? 200 : path === "favicon.ico" ? 204 : 404;
    response.writeHead(status, { ...headers, "content-type": type }).end(file);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close().closeAllConnections());
  await once(listener, "listening");
  return `http://${name}.localhost:${(listener.address() as AddressInfo).port}`;
}

/** The block of `docs/hosting.md` whose first line names it, for the server at `server`. */
export async function snippet(name: string, server: string): Promise<string> {
  const manual = await readFile(join(ROOT, "docs/hosting.md"), "utf8");
  const blocks = [...manual.matchAll(/```\w+\n\W+ (\S+).*\n([\s\S]*?)```/g)];
  const code = blocks.find(([, title]) => title === name)?.[2];
  if (!code) throw new Error(`docs/hosting.md has no example named ${name}`);
  return code.replaceAll("https://scores.example", server);
}

/** The rows of a `<reprise-board>`, each as the text of its cells. */
export function rows(scope: Page | FrameLocator | Locator): Promise<string[]> {
  return scope
    .locator("[part~=row]")
    .evaluateAll((all) =>
      all.map((row) => [...row.children].map((cell) => cell.textContent).join(" | ")),
    );
}

/** Plays the manual's `game.html` once, and waits for the run to be marked on its board. */
export async function playHosted(scope: Page | FrameLocator): Promise<void> {
  await scope.getByRole("button", { name: "Play" }).click();
  await scope.getByText("Your run was accepted.").waitFor();
  await expect.poll(() => scope.locator("[part~=own]").count()).toBe(1);
}
