import { TapeWriter } from "@reprise/sdk";
import { expect, test } from "vitest";
import { Bits, differences, lane } from "../src/console/plot/lanes.ts";

const HOUR = 216_000;

function bitsOf(frames: number, width: number, input: (frame: number) => bigint): Bits {
  const tape = new TapeWriter(width);
  for (let frame = 0; frame < frames; frame++) tape.push(input(frame));
  return new Bits(tape.encode(), frames, width);
}

const where = <T>(items: T[], holds: (item: T) => boolean) =>
  items.flatMap((item, at) => (holds(item) ? [at] : []));

test("in an hour of play, one press and ten seconds of tapping each have their column", () => {
  const isTapping = (frame: number) => frame >= 108_000 && frame < 108_540;
  const bits = bitsOf(HOUR, 13, (frame) => {
    const fire = isTapping(frame) ? frame % 3 === 0 : frame % 30 < 10;
    return (BigInt(fire) << 12n) | BigInt(frame === HOUR - 1);
  });
  const whole = { from: 0, frames: HOUR };
  const fire = lane(bits, 12, whole, 400, 60);
  expect(fire.map(({ held }) => held)).toEqual(Array(400).fill(1 / 3));
  expect(where(fire, ({ quick }) => quick)).toEqual([200]);
  expect(where(lane(bits, 0, whole, 400, 60), ({ held }) => held > 0)).toEqual([399]);
  expect(where([...Array(13).keys()], (bit) => bits.isUsed(bit))).toEqual([0, 12]);
});

test("a copy differs where a frame was changed, and past the original's end", () => {
  const input = (frame: number) => BigInt(frame % 5) << 61n;
  const copy = bitsOf(12, 64, (frame) => (frame === 3 ? 1n : input(frame)));
  const columns = differences(copy, bitsOf(10, 64, input), { from: 0, frames: 12 }, 400);
  expect(where(columns, ({ held }) => held === 1)).toEqual([3, 10, 11]);
});
