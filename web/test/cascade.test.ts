import { Tape } from "@reprise/sdk";
import { expect, test } from "vitest";
import { type Beat, readScene, STONE } from "../../games/cascade/view/scene.ts";
import {
  button,
  formatted,
  framesPass,
  PHONE,
  phase,
  shownStats,
  useBrowser,
} from "./support/browser.ts";
import { scriptedInputs, start, verifiedStats } from "./support/bundled.ts";
import { serve } from "./support/server.ts";

const visit = useBrowser();

test("a game by taps and keys has a frame for each move, is ranked, and is watched", async () => {
  const { url, client } = await serve();
  const page = await visit(`${url}/#/games/cascade`, PHONE);
  await button(page, "Play").tap();
  await phase(page, "playing");
  await framesPass(page);
  await page.touchscreen.tap(350, 400);
  await page.touchscreen.tap(40, 400);
  for (const key of ["ArrowRight", "Space"]) await page.keyboard.press(key);
  // No column holds this many.
  for (let move = 0; move < 120; move++) await page.keyboard.press("4");
  await page.getByRole("dialog").getByText("takes rank 1.").waitFor();

  const [entry] = (await client.board("cascade", "main")).entries;
  const replay = await client.replay(entry?.run ?? "");
  const tape = Tape.decode(replay.tape, replay.frames, 3);
  expect([0, 1, 2, 3].map((frame) => tape.input(frame))).toEqual([5n, 0n, 1n, 3n]);
  expect([replay.finished, replay.stats.moves]).toEqual([true, BigInt(replay.frames)]);

  await page.getByRole("link", { name: "Watch this run" }).tap();
  await button(page, "8×").tap();
  await expect.poll(() => shownStats(page.locator(".readout"))).toEqual(formatted(replay.stats));
});

function groupOf(tiles: number[], cell: number): Set<number> {
  const group = new Set([cell]);
  for (const at of group) {
    const touching = [at - 6, at + 6, at % 6 > 0 ? at - 1 : at, at % 6 < 5 ? at + 1 : at];
    for (const next of touching) if (tiles[next] === tiles[cell]) group.add(next);
  }
  return group;
}

function pointsFor({ kind, tiles, shifts, chain }: Beat): number {
  if (kind !== "fuse") return 0;
  const fused = new Set(shifts.flatMap((shift, cell) => (shift ? [...groupOf(tiles, cell)] : [])));
  return [...fused].reduce((sum, cell) => sum + 5 * 3 ** ((tiles[cell] ?? 0) - 1) * chain, 0);
}

test("every move keeps the rules, and the sandbox agrees on the game", async () => {
  const inputs = await scriptedInputs("cascade");
  const game = await start("cascade", 0n);
  const rises: number[] = [];
  let score = 0;
  for (const input of inputs) {
    game.step(input);
    const { tiles, story } = readScene(game.scene());
    const gems = tiles.flatMap((tile, cell) => (tile && tile !== STONE ? [cell] : []));
    expect(
      gems.filter((cell) => groupOf(tiles, cell).size >= 3),
      "unfused",
    ).toEqual([]);
    expect(
      tiles.filter((tile, cell) => tile && tiles[cell - 6] === 0),
      "floating",
    ).toEqual([]);
    expect(game.over).toBe(tiles.slice(-6).some(Boolean));
    for (const beat of story) score += pointsFor(beat);
    if (story.at(-1)?.kind === "rise") rises.push(game.frame);
  }
  expect([game.over, game.stat("score")]).toEqual([true, BigInt(score)]);
  expect(game.stat("longest_chain")).toBeGreaterThan(1n);
  expect(rises.slice(0, 3)).toEqual([16, 31, 45]);
  expect(await verifiedStats("cascade", 3, inputs)).toEqual(game.stats());
});
