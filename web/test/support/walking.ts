import type { Page } from "playwright-core";
import { expect } from "vitest";
import { phase } from "./browser.ts";

/** The frame that the walker's view shows. */
export async function frameShown(page: Page): Promise<number> {
  const text = await page.frameLocator("iframe").locator("output").textContent();
  return Number(/frame (\d+)/.exec(text ?? "")?.[1]);
}

export async function walkUntil(page: Page, frame: number): Promise<void> {
  await expect.poll(() => frameShown(page)).toBeGreaterThanOrEqual(frame);
}

/** Starts a run by keyboard, and waits until the view shows that run and not the one before. */
export async function startWalking(page: Page): Promise<void> {
  await page.locator("[aria-keyshortcuts=Enter]").waitFor();
  await page.keyboard.press("Enter");
  await phase(page, "playing");
  const before = await frameShown(page);
  await expect.poll(() => frameShown(page)).not.toBe(before);
}

export async function stumble(page: Page): Promise<void> {
  await page.keyboard.press("Space");
  await phase(page, "ended");
}

/** Plays one short run to its end. */
export async function walk(page: Page): Promise<void> {
  await startWalking(page);
  await stumble(page);
}

/** The state that the page shows of each of this device's runs, newest first. */
export function states(page: Page): Promise<string[]> {
  return page.locator(".runs .state").allTextContents();
}
