import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { button, FAILED_REQUESTS, useBrowser } from "./support/browser.ts";
import { serve, walker } from "./support/server.ts";
import { startWalking, states, stumble, walkUntil } from "./support/walking.ts";

const visit = useBrowser();

/** Fills a section's fields, by the start of their labels, and presses its button. */
async function send(
  page: Page,
  title: string,
  action: string,
  fields: Record<string, string> = {},
) {
  const section = page.getByRole("region", { name: title, exact: true });
  for (const [label, value] of Object.entries(fields)) {
    await section.getByLabel(new RegExp(`^${label}`)).fill(value);
  }
  await section.getByRole("button", { name: action, exact: true }).click();
}

async function play(page: Page) {
  await startWalking(page);
  await walkUntil(page, 5);
  await stumble(page);
}

const goTo = (page: Page, name: string) =>
  page.getByRole("banner").getByRole("link", { name }).first().click();
const playingAs = (page: Page) => page.locator(".playing-as bdi").textContent();

test("a player reaches a second device, whose own waiting run is not lost, and then leaves", async () => {
  const { url, client } = await serve(await walker());
  const names = async () =>
    (await client.board("walker", "main")).entries.map(({ player }) => player.name).sort();
  const phone = await visit(url, { expectedErrors: FAILED_REQUESTS });
  await play(phone);
  await expect.poll(names).toHaveLength(1);
  await goTo(phone, "Account");
  await send(phone, "Name", "Save name", { "Your name": "Alice" });
  await send(phone, "Password", "Set password", { Login: "alice", New: "correct horse" });
  await send(phone, "Recovery code", "Make a code", { Current: "correct horse" });
  const code = (await phone.locator(".new-code code").textContent()) ?? "";

  const laptop = await visit(url, { expectedErrors: FAILED_REQUESTS });
  await laptop.route("**/run", (route) => route.abort());
  await play(laptop);
  await expect.poll(() => states(laptop)).toEqual(["waiting"]);
  await goTo(laptop, "Account");
  await send(laptop, "Name", "Save name", { "Your name": "Bob" });
  await send(laptop, "Switch player", "Sign in", { Login: "alice", Password: "a wrong guess" });
  await laptop.getByText("The login or the password is wrong.").waitFor();
  await button(laptop, "Use a recovery code instead").click();
  await send(laptop, "Switch player", "Sign in", { Recovery: code.toLowerCase() });
  await expect.poll(() => playingAs(laptop)).toBe("Alice");
  expect(await laptop.locator(".new-code code").textContent()).not.toBe(code);
  await laptop.unroute("**/run");
  await laptop.reload();
  await expect.poll(names).toEqual(["Alice", "Bob"]);

  const downloading = laptop.waitForEvent("download");
  await send(laptop, "Your data", "Download");
  const exported = JSON.parse(await readFile(await (await downloading).path(), "utf8"));
  expect(exported).toMatchObject({ player: { name: "Alice" }, password: { login: "alice" } });

  await send(laptop, "Devices", "Revoke");
  await expect.poll(() => laptop.locator(".devices li").count()).toBe(1);
  await phone.reload();
  await send(phone, "Sign in", "Sign in", { Login: "alice", Password: "correct horse" });
  await phone.getByLabel("Delete Alice for good").check();
  await send(phone, "Delete", "Delete me", { Current: "correct horse" });
  await phone.getByText("This device has no player yet.").waitFor();
  expect(await names()).toEqual(["Bob"]);
  await laptop.reload();
  await expect.poll(() => playingAs(laptop)).toBe("Bob");
});
