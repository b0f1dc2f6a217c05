import { browserStore, type Submission, Submissions } from "@reprise/sdk";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  accepted,
  json,
  lost,
  problem,
  type Reply,
  RUN,
  scripted,
  signedIn,
} from "./support/network.ts";

const states = (list: Submission[]) => list.map(({ state }) => state);

test("a run is kept after the backoff, and a manual retry uses the same ticket", async () => {
  const { client, requests } = scripted([...Array(5).fill(problem(503, "busy")), accepted]);
  const submissions = new Submissions(client);
  const seen: string[] = [];
  submissions.subscribe(() => seen.push(...states(submissions.list())));

  const kept = await submissions.submit(RUN);
  expect(kept).toMatchObject({ state: "kept", cause: { code: "busy" } });
  await submissions.submit(kept.run);

  expect(seen.join(" ")).toBe(
    "submitting waiting waiting waiting waiting kept submitting accepted",
  );
  expect(requests[0]?.line).toBe("PUT /v1/tickets/t1/run");
  expect(requests).toEqual(Array(6).fill(requests[0]));
  expect(new Submissions(client).list()).toEqual([]);
});

test("a run is stored before it is sent, exactly, beside other runs", async () => {
  const store = signedIn();
  const never: Reply = () => new Promise(() => {});
  const submissions = new Submissions(scripted([never], { store }).client);
  const runs = [
    RUN,
    { ...RUN, ticket: { ...RUN.ticket, id: "t2" }, claimed: { n: 2n ** 63n - 1n } },
  ];
  for (const run of runs) void submissions.submit(run);
  store.set("reprise.run.torn", '{"game":');

  const afterReload = new Submissions(scripted([], { store }).client);
  expect(afterReload.list()).toEqual(runs.map((run) => ({ state: "kept", durable: true, run })));
  afterReload.discard(RUN);
  expect(new Submissions(scripted([], { store }).client).list()).toHaveLength(1);
});

test("a kept run is sent as the player who drew its ticket", async () => {
  const { client, requests } = scripted([json(JSON.stringify(RUN.ticket), 201), lost]);
  const ticket = await client.ticket({ name: "walker", version: "v1" });
  client.store.set("reprise.token", "successor");
  await new Submissions(client).submit({ ...RUN, ticket });

  const afterReload = new Submissions(client);
  expect(states(afterReload.list())).toEqual(["kept"]);
  for (const { run } of afterReload.list()) await afterReload.submit(run);
  expect(new Set(requests.map(({ token }) => token))).toEqual(new Set(["old"]));
});

test.each([
  [401, "unauthenticated", "kept"],
  [403, "not_your_ticket", "kept"],
  [403, "too_fast", "kept"],
  [429, "rate_limited", "kept"],
  [500, "internal", "kept"],
  [404, "ticket_not_found", "refused"],
  [409, "ticket_spent", "refused"],
  [410, "ticket_expired", "refused"],
  [422, "trapped", "refused"],
])("%i %s leaves a run %s", async (status, code, state) => {
  const { client } = scripted([problem(status, code)]);
  expect(await new Submissions(client).submit(RUN)).toMatchObject({ state, cause: { code } });
  expect(new Submissions(client).list()).toHaveLength(state === "kept" ? 1 : 0);
});

test("a browser whose storage is full keeps the run in memory, and says so", async () => {
  const setItem = () => {
    throw new DOMException("full", "QuotaExceededError");
  };
  vi.stubGlobal("localStorage", { getItem: () => null, setItem });
  onTestFinished(() => void vi.unstubAllGlobals());

  const { client } = scripted([lost], { store: browserStore() });
  expect(await new Submissions(client).submit(RUN)).toMatchObject({
    state: "kept",
    durable: false,
  });
  expect(states(new Submissions(client).list())).toEqual(["kept"]);
});
