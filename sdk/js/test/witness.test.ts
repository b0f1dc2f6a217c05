import type { Recording } from "@reprise/sdk";
import { expect, test } from "vitest";
import { Stopwatch } from "../src/play/stopwatch.ts";
import { pass, SECOND, states, WALKER, world } from "./support/device.ts";
import { accepted, lost } from "./support/network.ts";

const TIMED = { ...WALKER, tick_rate: 2 };
const pauses = [{ after: 1, millis: 900 }];
const played = (frames: number): Recording => ({ frames, tape: "", timeline: { pauses } });

/** A server whose stamp is the number of frames, after as long as `delays` says for that number. */
async function witnessed(delays: Record<number, number> = {}) {
  const { server, open } = world();
  const seen = { asked: [] as number[], timelines: [] as unknown[], takesRuns: true };
  server.submission = async (request) => {
    const { frames, timeline } = await request.json();
    if (request.method === "PUT") {
      if (!seen.takesRuns) return lost(request);
      seen.timelines.push(timeline);
      return accepted(request);
    }
    seen.asked.push(frames);
    if (delays[frames]) await new Promise((wake) => setTimeout(wake, delays[frames]));
    return Response.json({ stamp: `${frames}` });
  };
  return { server, open, seen, reprise: await open() };
}

test("a stopwatch notices pauses, the last one too, and keeps few laps", () => {
  const stopwatch = new Stopwatch(10);
  stopwatch.tick(5_000);
  for (let frame = 1; frame <= 1_005; frame++) {
    stopwatch.tick(5_000 + frame * 100 + (frame > 25 ? 7_000 : 0));
    stopwatch.frame();
  }
  stopwatch.tick(113_400);
  expect(stopwatch.timeline()).toEqual({
    pauses: [
      { after: 25, millis: 7_000 },
      { after: 1_005, millis: 800 },
    ],
    timings: { lap_frames: 20, millis: Array(50).fill(2_000) },
  });
});

test("saves are stamped, slow stamps are dropped, and the chain waits with its run", async () => {
  const { open, seen, reprise } = await witnessed({ 12: 2 * SECOND });
  const run = await reprise.start(TIMED);
  for (const frames of [6, 6, 7, 12, 18]) {
    await run.save(played(frames));
    await pass(3 * SECOND);
  }
  seen.takesRuns = false;
  await run.finish(played(19));
  await pass(0);
  expect([seen.asked, states(reprise)]).toEqual([[6, 12, 18, 19], ["waiting"]]);
  await reprise.close();

  seen.takesRuns = true;
  await open();
  await pass(20 * SECOND);
  expect(seen.timelines[0]).toEqual({ pauses, stamps: ["6", "18", "19"] });
});

test("a run is saved while its last stamp is awaited, and goes without one that is slow", async () => {
  const { seen, reprise } = await witnessed({ 9: 60 * SECOND });
  const run = await reprise.start(TIMED);
  void run.finish(played(9));
  await pass(SECOND);
  expect(reprise.runs.list()).toMatchObject([{ state: "playing", frames: 9 }]);
  await pass(2 * SECOND);
  expect(seen.timelines).toEqual([{ pauses }]);
});

test("a stocked or turn-based run asks for no stamp", async () => {
  const { server, seen, reprise } = await witnessed();
  await reprise.keepInStock(TIMED);
  const turnBased = await reprise.start(WALKER);
  server.reachable = false;
  const stocked = await reprise.start(TIMED);
  server.reachable = true;
  for (const run of [turnBased, stocked]) {
    await run.save(played(50));
    await run.finish(played(60));
  }
  expect([stocked.kind, seen.asked]).toEqual(["stocked", []]);
});
