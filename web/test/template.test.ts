import { join } from "node:path";
import { Tape } from "@reprise/sdk";
import { expect, test } from "vitest";
import { output, REPRISE, scratchFolder } from "./support/binaries.ts";
import { button, phase, useBrowser } from "./support/browser.ts";
import { serveFrom } from "./support/server.ts";

const visit = useBrowser();

test("a new game is played to its end by keys, and ranked", async () => {
  const folder = await scratchFolder();
  const game = join(folder, "stars");
  await output(REPRISE, ["game", "new", game, "--lang", "c"]);
  await output(REPRISE, ["game", "build", game]);
  const { url, client } = await serveFrom(folder, [join(game, "game.toml")]);
  const page = await visit(url);
  // The score is all that is white.
  const showsScore = () =>
    page
      .frameLocator("iframe")
      .locator("canvas")
      .evaluate((it: HTMLCanvasElement) =>
        it.getContext("2d")?.getImageData(0, 70, it.width, 1).data.join().includes("238,243,255"),
      );
  await expect.poll(showsScore).toBe(true);
  await button(page, "Play").click();
  await phase(page, "playing");
  await page.keyboard.down("ArrowLeft");
  await page.getByRole("dialog").getByText("takes rank 1.").waitFor();
  await expect.poll(showsScore).toBe(false);

  const [entry] = (await client.board("stars", "main")).entries;
  const { tape, frames, finished } = await client.replay(entry?.run ?? "");
  expect([finished, Tape.decode(tape, frames, 2).input(frames - 1)]).toEqual([true, 1n]);
});
