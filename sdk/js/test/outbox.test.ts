import { StorageFullError } from "@reprise/sdk";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  DAY,
  leap,
  pass,
  play,
  RECORDING,
  SECOND,
  states,
  WALKER,
  world,
} from "./support/device.ts";
import { accepted, lost, problem, type Reply } from "./support/network.ts";

const page = (status: number) => () => new Response("<h1>Hello</h1>", { status });

test.each<[string, Reply, string]>([
  ["a verdict", accepted, "accepted"],
  ["401", problem(401, "unauthenticated"), "waiting"],
  ["too_fast", problem(403, "too_fast"), "waiting"],
  ["429", problem(429, "rate_limited"), "waiting"],
  ["500", problem(500, "internal"), "waiting"],
  ["timed_out", problem(503, "timed_out"), "waiting"],
  ["a code of a newer server", problem(400, "not_invented_yet"), "waiting"],
  ["a lost connection", lost, "waiting"],
  ["a portal's 200", page(200), "waiting"],
  ["a portal's 404", page(404), "waiting"],
  ["a proxy's 413", page(413), "waiting"],
  ["not_your_ticket", problem(403, "not_your_ticket"), "refused"],
  ["ticket_spent", problem(409, "ticket_spent"), "refused"],
  ["ticket_expired", problem(410, "ticket_expired"), "refused"],
  ["a 422", problem(422, "trapped"), "refused"],
])("the state of a run after %s", async (_, reply, state) => {
  const { server, open } = world();
  server.submission = reply;
  const reprise = await open();
  await play(reprise);
  await pass(20 * SECOND);
  expect(states(reprise)).toEqual([state]);
  expect(server.submissions.length > 1).toBe(state === "waiting");
});

test("the quick backoff comes first, then the courier's, which a sign of the network ends", async () => {
  const { server, open } = world();
  server.submission = lost;
  const reprise = await open();
  await play(reprise);
  await pass(1_200 * SECOND);
  const waits = server.submissions
    .slice(1)
    .map(({ at }, n) => at - (server.submissions[n]?.at ?? 0));
  expect(waits.slice(0, 4)).toEqual([1_000, 2_000, 4_000, 4_000]);
  expect(waits.length).toBeLessThan(22);
  expect(waits.at(-1)).toBeGreaterThanOrEqual(150 * SECOND);
  expect(reprise.runs.list()).toMatchObject([
    { sending: false, trouble: { code: "connection_lost" } },
  ]);

  server.submission = accepted;
  reprise.sendNow();
  await pass(0);
  expect(states(reprise)).toEqual(["accepted"]);
});

test("a run that the server puts off holds up no other", async () => {
  const { server, open } = world();
  const tooFast = problem(403, "too_fast", { "retry-after": "600" });
  server.submission = (request) => (request.url.includes("/t1/") ? tooFast : accepted)(request);
  const reprise = await open();
  await play(reprise);
  await pass(SECOND);
  await play(reprise);
  await pass(60 * SECOND);
  expect(states(reprise)).toEqual(["accepted", "waiting"]);
  expect(server.submissions).toHaveLength(2);
});

test("a run outlasts a restart, and goes as the player who drew its ticket", async () => {
  const { store, server, open } = world();
  const before = await open();
  const run = await before.start(WALKER);
  server.reachable = false;
  await run.finish(RECORDING);
  await before.close();
  await store.write((stored) => stored.put("player", "tokens", ["successor"]));

  server.reachable = true;
  expect(states(await open())).toEqual(["accepted"]);
  expect(server.submissions).toMatchObject([{ token: "first" }]);
  const left = await store.read((stored) =>
    Promise.all([stored.keys("tapes"), stored.keys("rooms")]),
  );
  expect(left).toEqual([[], []]);
});

test("a run lives as long as its ticket, and then keeps its tape", async () => {
  const { server, open } = world();
  server.submission = problem(500, "internal");
  const reprise = await open();
  const { id = "" } = await play(reprise);
  leap(DAY - 60 * SECOND);
  await pass(10 * SECOND);
  expect(states(reprise)).toEqual(["waiting"]);
  await pass(120 * SECOND);
  expect(states(reprise)).toEqual(["expired"]);
  expect(JSON.parse((await reprise.runs.replayFile(id)) ?? "")).toMatchObject(RECORDING);

  server.submission = accepted;
  await reprise.runs.revive(id);
  expect(await reprise.runs.settled(id)).toMatchObject({ state: "accepted" });
});

test.each([
  ["between visits", true],
  ["during a long backoff", false],
])("a run is still ranked if the clock is put a week forward %s", async (_, isClosed) => {
  const { server, open } = world();
  server.submission = lost;
  let reprise = await open();
  const { id = "" } = await play(reprise);
  await pass(600 * SECOND);
  if (isClosed) await reprise.close();

  server.submission = problem(503, "busy", { "retry-after": "1" });
  leap(7 * DAY);
  if (isClosed) reprise = await open();
  const ending = reprise.runs.settled(id);
  await pass(10 * SECOND);
  server.submission = accepted;
  await pass(10 * SECOND);
  expect(await ending).toMatchObject({ state: "accepted" });
});

test("a listener that throws holds up neither a run nor another listener", async () => {
  const reported = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => reported.mockRestore());
  const reprise = await world().open();
  const [bug, other] = [new Error("a bug in the game"), vi.fn()];
  reprise.runs.subscribe(() => {
    throw bug;
  });
  reprise.runs.subscribe(other);
  await play(reprise);
  expect(states(reprise)).toEqual(["accepted"]);
  expect(other).toHaveBeenCalled();
  expect(reported).toHaveBeenCalledWith(bug);
});

test("a tape that is not base64 is refused by name, and is not taken for a lost connection", async () => {
  const reprise = await world().open();
  await (await reprise.start(WALKER)).finish({ frames: 3, tape: "IQM" });
  await pass(SECOND);
  expect(reprise.runs.list()).toMatchObject([
    { state: "refused", problem: { code: "invalid_encoding" } },
  ]);
});

test("closing ends the quick backoff", async () => {
  const { server, open } = world();
  server.submission = lost;
  const reprise = await open();
  await play(reprise);
  await reprise.close();
  await pass(20 * SECOND);
  expect(server.submissions).toHaveLength(1);
});

test.each<[string, Reply]>([
  ["quick", lost],
  ["long", problem(500, "internal")],
])("a run that is discarded during the %s backoff is sent no more", async (_, reply) => {
  const { server, open } = world();
  server.submission = reply;
  const reprise = await open();
  const { id = "" } = await play(reprise);
  await reprise.runs.discard(id);
  await pass(60 * SECOND);
  expect([states(reprise), server.submissions.length]).toEqual([[], 1]);
  expect(await reprise.runs.replayFile(id)).toBeUndefined();
});

test("a run whose message is damaged on disk gets another", async () => {
  const { store, server, open } = world();
  server.submission = problem(500, "internal");
  const before = await open();
  await play(before);
  await before.close();
  await store.write(async (stored) => {
    for (const key of await stored.keys("courier"))
      stored.put("courier", key, Uint8Array.of(1, 2, 3));
  });
  server.submission = accepted;
  expect(states(await open())).toEqual(["accepted"]);
});

test("a verdict that a full store cannot take is asked for again once it can", async () => {
  const { store, server, open } = world();
  const reprise = await open();
  const write = vi.spyOn(store, "write");
  server.submission = (request) => {
    write.mockRejectedValue(new StorageFullError("full"));
    return accepted(request);
  };
  await play(reprise);
  expect(states(reprise)).toEqual(["waiting"]);

  server.submission = accepted;
  write.mockRestore();
  await pass(5 * SECOND);
  expect(states(reprise)).toEqual(["accepted"]);
});

test("a run is saved as it is played, and what was saved is submitted if it is abandoned", async () => {
  const { server, open } = world();
  const reprise = await open();
  const [saved, untouched] = [await reprise.start(WALKER), await reprise.start(WALKER)];
  saved.autosave(() => RECORDING);
  await pass(10 * SECOND);
  expect([states(reprise), server.submissions]).toEqual([["playing", "playing"], []]);

  saved.abandon();
  untouched.abandon();
  await expect(untouched.finish(RECORDING)).rejects.toThrow("abandoned");
  await pass(0);
  expect(reprise.runs.list()).toMatchObject([{ id: saved.id, state: "accepted", frames: 3 }]);
});

test("a run whose verdict the store keeps refusing is asked for ever less often", async () => {
  const { store, server, open } = world();
  const reprise = await open();
  const write = vi.spyOn(store, "write");
  server.submission = (request) => {
    write.mockRejectedValue(new StorageFullError("full"));
    return accepted(request);
  };
  await play(reprise);
  await pass(600 * SECOND);
  expect(server.submissions.length).toBeLessThan(12);

  server.submission = accepted;
  write.mockRestore();
  reprise.sendNow();
  await pass(SECOND);
  expect(states(reprise)).toEqual(["accepted"]);
});

test("only the latest 50 accepted runs are listed", async () => {
  const reprise = await world().open();
  for (let played = 0; played < 52; played++) {
    await play(reprise);
    leap(SECOND);
  }
  const ids = reprise.runs.list().map(({ id }) => id);
  expect([ids.length, ids[0], ids.at(-1)]).toEqual([50, "t52", "t3"]);
});
