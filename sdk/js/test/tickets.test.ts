import type { Reprise } from "@reprise/sdk";
import { expect, test } from "vitest";
import { DAY, leap, play, WALKER, world } from "./support/device.ts";

const inStock = async (reprise: Reprise) => (await reprise.stocks("walker"))[0]?.tickets ?? 0;

async function stocked() {
  const { server, open, store } = world();
  const reprise = await open();
  await reprise.keepInStock(WALKER);
  async function playOffline(runs: number) {
    server.reachable = false;
    const played = [];
    for (let left = runs; left > 0; left--) played.push(await play(reprise));
    server.reachable = true;
    return played;
  }
  return { server, store, reprise, playOffline };
}

test("a run has a fresh ticket, or else a stocked one, or else is practice", async () => {
  const { reprise, playOffline } = await stocked();
  expect(await play(reprise)).toMatchObject({ kind: "fresh" });
  const kinds = (await playOffline(11)).map(({ kind }) => kind);
  expect(kinds).toEqual([...Array(10).fill("stocked"), "practice"]);
  expect(reprise.runs.list()).toHaveLength(11);
});

test("the book is renewed when it is half empty, and not before", async () => {
  const { server, reprise, playOffline } = await stocked();
  for (const runs of [4, 1]) {
    await playOffline(runs);
    await reprise.keepInStock(WALKER);
  }
  expect(server.orders.map(({ held }) => held)).toEqual([0, 5]);
  expect(await inStock(reprise)).toBe(10);
});

test("a daily renewal brings tickets that are used first, and pushes out the oldest", async () => {
  const { reprise, playOffline } = await stocked();
  leap(DAY);
  await reprise.keepInStock(WALKER);
  expect(await inStock(reprise)).toBe(10);
  expect((await playOffline(4)).map(({ id }) => id)).toEqual(["t11", "t12", "t13", "t1"]);
});

test("after a short answer nothing is asked for until the next day", async () => {
  const { server, open } = world();
  server.allowance = 2;
  const reprise = await open();
  for (const wait of [0, DAY - 1, 1]) {
    leap(wait);
    await reprise.keepInStock(WALKER);
  }
  expect(server.orders.map(({ held }) => held)).toEqual([0, 2]);
});

test("a book whose answer was lost is asked for again by its id, after a restart too", async () => {
  const { server, open } = world();
  server.losesBooks = true;
  const before = await open();
  await before.keepInStock(WALKER);
  await before.close();

  server.losesBooks = false;
  const after = await open();
  await Promise.all([after.keepInStock(WALKER), after.keepInStock(WALKER)]);
  expect(new Set(server.orders.map(({ book }) => book)).size).toBe(1);
  expect([await inStock(after), server.allowance]).toEqual([10, 30]);
});

test("a ticket lasts its 30 days, on a device whose clock is a week ahead", async () => {
  const { reprise } = await stocked();
  leap(29 * DAY);
  expect(await inStock(reprise)).toBe(10);
  leap(DAY);
  expect(await inStock(reprise)).toBe(0);
});

test("an older version's tickets outlast the stocking of a newer", async () => {
  const { reprise } = await stocked();
  leap(1);
  await reprise.keepInStock({ ...WALKER, version: "v2" });
  expect(await reprise.stocks("walker")).toEqual([
    { version: "v2", tickets: 10 },
    { version: "v1", tickets: 10 },
  ]);
});

test("the tickets of a player who was replaced are not played", async () => {
  const { store, playOffline } = await stocked();
  await store.write((stored) => stored.put("player", "tokens", ["successor", "first"]));
  expect(await playOffline(1)).toMatchObject([{ kind: "practice" }]);
});
