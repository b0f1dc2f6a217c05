import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
} from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

/** Loopback under another name, which makes a page as insecure a context as on a LAN address. */
export const LAN_HOST = "lan.test";

export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
export const SIDEWAYS_PHONE = { ...PHONE, viewport: { width: 667, height: 375 } };

function findChromium(): string {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = folders
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
  const path = process.env.CHROMIUM ?? found;
  if (!path) throw new Error("these tests need Chromium: put it on PATH, or set CHROMIUM");
  return path;
}

/** No other name resolves, so a test's browser reaches nothing but this machine. */
const HOST_RULES = [
  `MAP ${LAN_HOST} 127.0.0.1`,
  "MAP *localhost 127.0.0.1",
  "MAP * ~NOTFOUND",
  "EXCLUDE 127.0.0.1",
];

function launchOptions(flags: string[] = []) {
  return {
    executablePath: findChromium(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
      "--no-proxy-server",
      `--host-resolver-rules=${HOST_RULES.join()}`,
      ...flags,
    ],
  };
}

/** As in vitest.config.ts: only a test that is failing waits this long. */
const PATIENCE_MS = 90_000;
const VISITOR = { locale: "en-US", reducedMotion: "reduce" } as const;

/** A browser of its own, on a profile that outlasts it. It fails its test on an uncaught error. */
export async function openProfile(
  folder: string,
  { partitioned = false } = {},
): Promise<BrowserContext> {
  const context = await chromium.launchPersistentContext(folder, {
    // Playwright's own list turns off the partitioning of frames' storage, which players have.
    ...launchOptions(partitioned ? ["--disable-features="] : []),
    ...VISITOR,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const errors: string[] = [];
  context.on("weberror", (error) => errors.push(String(error.error())));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return context;
}

export async function openTab(context: BrowserContext, url: string): Promise<Page> {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** One browser for a test file. Each visit is a newcomer's, and fails its test on a console error. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch(launchOptions());
  });
  afterAll(() => browser?.close());

  return async function visit(url: string, options: VisitOptions = {}): Promise<Page> {
    const { expectedErrors, ...device } = options;
    const context = await browser.newContext({
      ...VISITOR,
      // A test's routes do not see what a service worker answers.
      serviceWorkers: "block",
      ...device,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(errors.filter((error) => !expectedErrors?.test(error))).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

interface VisitOptions extends BrowserContextOptions {
  expectedErrors?: RegExp;
}

/** Chromium logs every request that fails, however well the page handles it. */
export const FAILED_REQUESTS = /^Failed to load resource/;

export function button(page: Page, name: string): Locator {
  return page.getByRole("button", { name, exact: true });
}

export function phase(page: Page, name: string): Promise<void> {
  return page.locator(`[data-phase=${name}]`).waitFor();
}

/** Waits until the stage has drawn so many frames. */
export function framesPass(page: Page, count = 4): Promise<void> {
  const stage = page.frameLocator("iframe").locator("body");
  return stage.evaluate(async (_, count) => {
    for (let shown = 0; shown < count; shown++) await new Promise(requestAnimationFrame);
  }, count);
}

/** The names and values of a list of stats, as shown. */
export async function shownStats(scope: Locator): Promise<Record<string, string>> {
  return scope
    .locator(".stats > div")
    .evaluateAll((items) =>
      Object.fromEntries(items.map((item) => [...item.children].map((part) => part.textContent))),
    );
}

export function formatted(stats: Record<string, bigint>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(stats).map(([name, n]) => [
      name.replaceAll("_", " "),
      n.toLocaleString("en-US"),
    ]),
  );
}
