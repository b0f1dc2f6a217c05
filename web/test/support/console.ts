import type { Page } from "playwright-core";
import { output, REPRISE } from "./binaries.ts";
import { button } from "./browser.ts";

/** The command line beside a running server, and a token made with it. */
export async function operatorOf({ database }: { database: string }) {
  const reprise = async (...args: string[]) =>
    (await output(REPRISE, [...args, `--database=${database}`])).trim();
  return { reprise, token: await reprise("token") };
}

export async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel("Operator's token").fill(token);
  await button(page, "Sign in").click();
}

export async function goTo(page: Page, section: string): Promise<void> {
  await page.getByRole("navigation", { name: "Console" }).getByText(section).click();
  await page.getByRole("heading", { name: section, level: 1 }).waitFor();
}

/** Presses an action's button, fills in its dialog by label, and confirms. */
export async function act(page: Page, verb: string, fields: Record<string, string> = {}) {
  const dialog = page.getByRole("dialog");
  await button(page, verb).click();
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await dialog.getByRole("button", { name: verb }).click();
  await dialog.waitFor({ state: "detached" });
}

/** The board on show, as `rank name` lines. */
export function ranks(page: Page): Promise<string[]> {
  return page
    .locator(".entries tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.querySelectorAll(".rank, bdi")].map((it) => it.textContent).join(" "),
      ),
    );
}

export function logged(page: Page): Promise<string[]> {
  return page.locator(".log .deed").allTextContents();
}
