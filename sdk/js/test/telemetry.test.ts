import { expect, test } from "vitest";
import { pass, play, SECOND, world } from "./support/device.ts";

const OPTIONS = { telemetry: { key: "k", count: { saves_failed: ["disk_full"] } } };

test("nothing is counted or sent until it is turned on", async () => {
  const { server, open } = world();
  const reprise = await open(OPTIONS);
  reprise.telemetry?.emit("saves_failed", "disk_full");
  await play(reprise);
  await reprise.telemetry?.flush();
  await pass(10 * SECOND);
  expect(await reprise.telemetry?.stats()).toMatchObject({ on: false, handed: 0 });
  expect(server.batches).toBe(0);
});

test("turning it off erases the backlog, and the choice outlasts a restart", async () => {
  const { store, server, open } = world();
  const before = await open(OPTIONS);
  server.reachable = false;
  await before.telemetry?.turnOn();
  before.telemetry?.emit("saves_failed", "disk_full");
  await before.telemetry?.flush();
  const records = async () => (await store.read((stored) => stored.keys("telemetry"))).length;
  expect(await records()).toBe(2);
  await before.telemetry?.turnOff();
  expect(await records()).toBe(1);
  await before.close();

  const books = await (await open(OPTIONS)).telemetry?.stats();
  expect(books).toMatchObject({ on: false, handed: 1, queued: 0, dropped: { erased: 1 } });
});

test("a name that is not declared, or cannot be, is refused by name", async () => {
  const { open } = world();
  const { telemetry } = await open(OPTIONS);
  expect(() => telemetry?.emit("saves_failed", "alice@example.com")).toThrow("was not declared");
  const count = { "Saves failed": ["disk_full"] };
  await expect(open({ telemetry: { key: "k", count } })).rejects.toThrow("Saves failed");
});
