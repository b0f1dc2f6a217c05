import { expect, test } from "vitest";
import { pass, SECOND, WALKER, world } from "./support/device.ts";

const DAILY = { challenge: "daily" };

test("an attempt whose answer was lost is drawn again at no cost, after a restart too", async () => {
  const { server, open } = world();
  server.losesAttempts = true;
  const before = await open();
  await before.keepInStock(WALKER);
  const failed = expect(before.start(WALKER, DAILY)).rejects.toThrow();
  await pass(12 * SECOND);
  await failed;
  await before.close();

  server.losesAttempts = false;
  const run = await (await open()).start(WALKER, DAILY);
  expect([run.kind, server.attempts.size]).toEqual(["challenge", 1]);
});

test("runs that start together get an attempt each, until there are none", async () => {
  const reprise = await world().open();
  const runs = await Promise.all([reprise.start(WALKER, DAILY), reprise.start(WALKER, DAILY)]);
  expect(new Set(runs.map(({ id }) => id)).size).toBe(2);
  await expect(reprise.start(WALKER, DAILY)).rejects.toMatchObject({ code: "no_attempts_left" });
});
