import { type Cartridge, GameInstance, runLoop, Session, verify } from "@reprise/sdk";
import { expect, test } from "vitest";
import { FakeDisplay } from "./support/display.ts";
import { harmlessInput, walker } from "./support/games.ts";

interface Setup {
  cartridge?: Cartridge;
  hertz?: number;
  input?(frame: number): bigint | undefined;
}

async function play({ hertz, input = harmlessInput, ...setup }: Setup = {}) {
  const cartridge = setup.cartridge ?? (await walker());
  const game = await GameInstance.start(cartridge, "42");
  const session = new Session(game, { input: () => input(game.frame) });
  const display = new FakeDisplay(hertz);
  const drawn: number[] = [];
  const stop = runLoop(session, { draw: ({ frame }) => drawn.push(frame) }, display);
  const replayed = () => verify(cartridge, { seed: "42", ...session.inputs() });
  return { game, session, display, drawn, stop, replayed };
}

test.each([30, 60, 144, 240])("ten seconds on a %i Hz display are 600 frames", async (hertz) => {
  const { session, display, replayed } = await play({ hertz });
  display.run(10);
  expect(await replayed()).toEqual({
    frames: 600,
    finished: false,
    stats: session.recording().claimed,
  });
});

test("a display of the game's own rate shows every frame once", async () => {
  const { display, drawn } = await play();
  display.run(10);
  expect(drawn).toEqual([...Array(601).keys()]);
});

test("a tab hidden for a minute pauses, resumes without a burst, and verifies", async () => {
  const { game, session, display, replayed } = await play();
  display.run(1);
  display.hide(60);
  display.run(1);
  expect([session.state, game.frame]).toEqual(["paused", 60]);

  session.resume();
  display.run(1);
  expect(await replayed()).toEqual({ frames: 120, finished: false, stats: game.stats() });
});

test("a stall is not caught up on", async () => {
  const { game, display } = await play();
  display.run(1);
  display.freeze(60);
  display.refresh();
  expect(game.frame).toBe(61);
});

test("a run ends with the frame that ends the game, even in the middle of a tick", async () => {
  const { session, display, replayed } = await play({ hertz: 5, input: () => 15n });
  const states: string[] = [];
  session.onChange = (state) => states.push(state);
  display.run(1);
  session.end();
  expect(states).toEqual(["ended"]);
  expect(await replayed()).toMatchObject({ frames: 3, finished: true });
});

test("a run ends at the game's cap", async () => {
  const { session, display, replayed } = await play({
    cartridge: await walker("walker-capped.toml"),
  });
  display.run(1);
  expect(session.state).toBe("ended");
  expect(await replayed()).toMatchObject({ frames: 4, finished: false });
});

test("a turn-based game steps on a move, and only then", async () => {
  const { module, manifest } = await walker();
  const moves: bigint[] = [];
  const cartridge = { module, manifest: { ...manifest, tick_rate: undefined } };
  const { session, display } = await play({ cartridge, input: () => moves.shift() });
  display.run(5);
  moves.push(1n, 2n, 3n);
  display.run(5);
  expect(session.inputs()).toEqual({ frames: 3, tape: "IQM=" });
});

test("an input that is too wide is played as it is recorded", async () => {
  const { game, display, replayed } = await play({ input: () => -2n });
  display.run(1);
  expect((await replayed()).stats).toEqual(game.stats());
});

test("the frames before a trap are still a valid run", async () => {
  const { display, replayed } = await play({ cartridge: await walker("walker-traps.toml") });
  expect(() => display.run(1)).toThrow("trapped at frame 5");
  expect(await replayed()).toMatchObject({ frames: 5 });
});

test("a stopped loop neither steps nor listens", async () => {
  const { game, session, display, stop } = await play();
  display.run(1);
  stop();
  display.hide(1);
  display.run(1);
  expect([session.state, game.frame]).toEqual(["playing", 60]);
});
