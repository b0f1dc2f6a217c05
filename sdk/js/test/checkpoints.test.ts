import { GameInstance, MAX_CHECKPOINT_VALUES, Session, verify } from "@reprise/sdk";
import { expect, test } from "vitest";
import { harmlessInput, walker } from "./support/games.ts";

/** Without a tick rate, each tick is a move. */
async function play(moves: number, checkpointEvery?: number) {
  const { module, manifest } = await walker();
  const cartridge = { module, manifest: { ...manifest, tick_rate: undefined } };
  const game = await GameInstance.start(cartridge, "42");
  const session = new Session(
    game,
    { input: () => harmlessInput(game.frame) },
    { checkpointEvery },
  );
  for (let move = 0; move < moves; move++) session.tick(0);
  return { cartridge, recording: session.recording() };
}

test("a checkpoint has the stats of a run that ends there", async () => {
  const { checkpoints = [] } = (await play(25, 10)).recording;
  expect(checkpoints.map(({ frames }) => frames)).toEqual([0, 10, 20]);
  const { cartridge, recording } = await play(20);
  const { stats } = await verify(cartridge, { seed: "42", ...recording });
  expect([checkpoints[2]?.stats, recording.checkpoints]).toEqual([stats, undefined]);
});

test("a long run keeps fewer, at even distances", async () => {
  const moves = MAX_CHECKPOINT_VALUES / 2 + 10;
  const { checkpoints = [] } = (await play(moves, 1)).recording;
  expect(checkpoints.length).toBe(moves / 2 + 1);
  expect(checkpoints.every(({ frames }, index) => frames === 2 * index)).toBe(true);
});

test.each([0, -1, 1.5, Number.NaN])("every %d frames is refused", async (every) => {
  await expect(play(1, every)).rejects.toThrow(`checkpointEvery is ${every}`);
});
