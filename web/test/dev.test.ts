import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@reprise/sdk";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { output, REPRISE, scratchFolder } from "./support/binaries.ts";
import { button, FAILED_REQUESTS, phase, useBrowser } from "./support/browser.ts";
import { edit, start } from "./support/running.ts";
import { serve, walker } from "./support/server.ts";

const visit = useBrowser();
const panel = (page: Page) => page.getByRole("status", { name: "Build" });

async function newGame() {
  const game = join(await scratchFolder(), "étoiles du soir");
  await output(REPRISE, ["game", "new", game, "--lang", "c"]);
  return { game, file: (name: string) => join(game, name) };
}

test("the open page follows the simulation, the view and the manifest, and shows what fails", async () => {
  const { game, file } = await newGame();
  await edit(file("game.c"), "#include", "#error <b>not yet</b>\n#include");
  const dev = start(REPRISE, ["game", "dev", game]);
  const url = await dev.says(/Play at (\S+)\n/);
  const page = await visit(url, { serviceWorkers: "allow", expectedErrors: FAILED_REQUESTS });
  const asked: string[] = [];
  page.on("dialog", (dialog) => asked.push(dialog.type()) && void dialog.accept());
  await panel(page).getByText("error: <b>not yet</b>").waitFor();
  await dev.says(/the build failed/);

  await edit(file("game.c"), "#error <b>not yet</b>\n", "");
  await edit(file("game.toml"), "value = 3", "value = 1000000");
  await dev.says(/published etoiles-du-soir/);
  await edit(file("view.js"), '"Move"', '"Glide"');
  await page.getByText("Glide").waitFor();
  await panel(page).waitFor({ state: "hidden" });
  await page.getByText("This preview does not work offline.").waitFor();

  const init = "(reprise_init)(uint64_t seed) {";
  await edit(file("game.c"), init, `${init} __builtin_trap();`);
  await panel(page)
    .getByText(/trapped .* while starting.*`reprise game check`/)
    .waitFor();
  await phase(page, "ready");
  await edit(file("game.c"), " __builtin_trap();", "");
  await panel(page).waitFor({ state: "hidden" });

  await button(page, "Play").click();
  await phase(page, "playing");
  await edit(file("game.toml"), "tick_rate", "tick_rat");
  await panel(page)
    .getByText(/game\.toml.*tick_rat/s)
    .waitFor();
  await phase(page, "playing");

  // In mid-run, to a game that ends at once with a score that only it can give.
  await edit(file("game.c"), "return lives <= 0;", "score = 4242; return 1;");
  await edit(file("game.toml"), "tick_rat", "tick_rate");
  await button(page, "Play").click();
  await page.getByRole("dialog").getByText("takes rank 1.").waitFor();
  const { entries } = await new Client({ url }).board("etoiles-du-soir", "main");
  expect([entries[0]?.value, asked]).toEqual([4242n, []]);

  await edit(file("game.toml"), 'name = "etoiles-du-soir"', 'name = "comets"');
  await page.waitForURL(/games\/comets$/);
  await phase(page, "ready");
  expect(await dev.interrupt()).toBe(0);
  await panel(page).getByText("has stopped").waitFor();
});

test("it takes over from the copy of a site that was served at its address, and leaves none", async () => {
  const site = await serve(await walker());
  const page = await visit(site.url, { serviceWorkers: "allow", expectedErrors: FAILED_REQUESTS });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.goto("about:blank");
  await site.stop();

  const { game, file } = await newGame();
  const dev = start(REPRISE, ["game", "dev", game, "--listen", new URL(site.url).host]);
  await dev.says(/published/);
  // The new worker navigates the page as soon as the browser finds it, and so may cut this short.
  await page.goto(site.url).catch(() => {});
  await expect.poll(() => page.url()).toMatch(/games\/etoiles-du-soir$/);
  await writeFile(file("game.c"), "#error gone");
  await panel(page).getByText("error: gone").waitFor();
  const kept = async () => [await caches.keys(), await navigator.serviceWorker.getRegistrations()];
  await expect.poll(() => page.evaluate(kept)).toEqual([[], []]);
});
