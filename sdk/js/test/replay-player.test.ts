import { ReplayPlayer, runLoop, TapeWriter, verify } from "@reprise/sdk";
import { expect, test, vi } from "vitest";
import { FakeDisplay } from "./support/display.ts";
import { harmlessInput, walker } from "./support/games.ts";

function take(frames: number) {
  const tape = new TapeWriter(4);
  while (tape.frames < frames) tape.push(harmlessInput(tape.frames));
  return { seed: "42", frames, tape: tape.encode() };
}

async function watch(frames: number, onYield = (_: ReplayPlayer) => {}) {
  const cartridge = await walker();
  const view = { stepped: vi.fn(), reset: vi.fn(), draw() {} };
  let now = 0;
  const scheduler = { now: () => now++, yield: async () => onYield(player) };
  const player: ReplayPlayer = await ReplayPlayer.open(cartridge, take(frames), view, scheduler);
  const display = new FakeDisplay();
  runLoop(player, view, display);
  const statsAt = async (frame: number) => (await verify(cartridge, take(frame))).stats;
  return { player, view, display, statsAt };
}

test("a replay watched, sought backwards and watched again ends on the same stats", async () => {
  const { player, display, statsAt } = await watch(600);
  display.run(11);
  expect([player.paused, player.game.stats()]).toEqual([true, await statsAt(600)]);

  await player.seek(123);
  expect(player.game.stats()).toEqual(await statsAt(123));
  player.resume();
  display.run(11);
  expect(player.game.stats()).toEqual(await statsAt(600));
});

test("speed and pause set the pace", async () => {
  const { player, display } = await watch(600);
  const after = (seconds: number) => {
    display.run(seconds);
    return player.position;
  };
  expect(after(1)).toBe(60);
  player.speed = 4;
  expect(after(1)).toBe(300);
  player.pause();
  expect(after(1)).toBe(300);
  player.speed = 0.25;
  player.resume();
  expect(after(1)).toBe(315);
});

test("a seek makes no sound, resets the view, and stays on the tape", async () => {
  const { player, view } = await watch(600);
  await player.seek(1e9);
  expect(player.position).toBe(600);
  await player.seek(-5);
  expect(player.position).toBe(0);
  expect(view.stepped).not.toHaveBeenCalled();
  expect(view.reset).toHaveBeenCalledTimes(2);
});

test("a long seek leaves the page its turns", async () => {
  const stops: number[] = [];
  const { player, statsAt } = await watch(100_000, ({ game }) => stops.push(game.frame));
  await player.seek(100_000);
  const strides = [...stops, 100_000].map((frame, index) => frame - (stops[index - 1] ?? 0));
  expect(Math.max(...strides)).toBeLessThan(1_000);
  expect(player.game.stats()).toEqual(await statsAt(100_000));
});

test("a later seek takes over from one under way", async () => {
  const { player, statsAt } = await watch(100_000, (player) => {
    if (player.game.frame > 5_000) void player.seek(777);
  });
  await player.seek(100_000);
  expect([player.position, player.game.stats()]).toEqual([777, await statsAt(777)]);
});
