import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Take, Tape, TapeWriter, verify } from "@reprise/sdk";
import { expect, test } from "vitest";
import { VECTORS, walker } from "./support/games.ts";

interface Case {
  name: string;
  game: string;
  inputs?: string[];
  replay: Take;
  expect: { code?: string; stats?: Record<string, number> };
}

const cases: Case[] = JSON.parse(readFileSync(join(VECTORS, "cases.json"), "utf8"));

test.each(cases.filter((vector) => vector.inputs))("the tape of $name", async (vector) => {
  const bits = (await walker(vector.game)).manifest.input_bits;
  const inputs = vector.inputs?.map(BigInt) ?? [];
  const writer = new TapeWriter(bits);
  for (const input of inputs) writer.push(input);
  expect([writer.frames, writer.encode()]).toEqual([vector.replay.frames, vector.replay.tape]);

  const tape = Tape.decode(vector.replay.tape, vector.replay.frames, bits);
  expect(inputs.map((_, frame) => tape.input(frame))).toEqual(inputs);
});

// Only the server meters fuel.
const unmetered = cases.filter((vector) => vector.expect.code !== "out_of_fuel");

test.each(unmetered)("the outcome of $name", async (vector) => {
  const outcome = verify(await walker(vector.game), vector.replay);
  const { code, stats = {} } = vector.expect;
  if (code) return expect(outcome).rejects.toMatchObject({ code });
  const exact = Object.fromEntries(Object.entries(stats).map(([name, n]) => [name, BigInt(n)]));
  expect(await outcome).toEqual({ ...vector.expect, stats: exact });
});

test("a long tape of any width reads back as it was written", () => {
  for (let bits = 1; bits <= 64; bits++) {
    const inputs = Array.from({ length: 9_001 }, (_, frame) =>
      BigInt.asUintN(bits, BigInt(frame) * 0x9e3779b97f4a7c15n),
    );
    const writer = new TapeWriter(bits);
    for (const input of inputs) writer.push(input);
    const tape = Tape.decode(writer.encode(), inputs.length, bits);
    expect(
      inputs.findIndex((input, frame) => tape.input(frame) !== input),
      `${bits} bits`,
    ).toBe(-1);
  }
});

test("the codec refuses what does not fit", () => {
  expect(() => new TapeWriter(4).push(16n)).toThrow("does not fit in 4 bits");
  expect(() => new TapeWriter(4).push(-1n)).toThrow("does not fit in 4 bits");
  expect(() => Tape.decode("IQM=", 3, 4).input(3)).toThrow("has no frame 3");
  expect(() => Tape.decode("IQN=", 3, 4)).toThrow("not canonical");
  expect(() => Tape.decode("IQM=", 2.5, 4)).toThrow("not a number of frames");
});
