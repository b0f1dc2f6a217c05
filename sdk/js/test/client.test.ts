import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { memoryKeyring } from "../src/api/identity.ts";
import { accepted, json, problem, type Reply, RUN, scripted } from "./support/network.ts";

const WALKER = { name: "walker", version: "v1" };
const signedUp = json('{"id":"p1","name":"Player 1","token":"new"}', 201);
const ticket = json(JSON.stringify(RUN.ticket), 201);
const forgotten = problem(401, "unauthenticated");

test("a submission carries the tape's digest", async () => {
  const { client, requests } = scripted([accepted]);
  await client.submit(RUN);
  const sha256 = createHash("sha256").update(Buffer.of(0x21, 0x03)).digest("hex");
  const body = JSON.stringify({ frames: 3, tape: "IQM=", sha256, claimed: { score: 108 } });
  expect(requests).toEqual([{ line: "PUT /v1/tickets/t1/run", token: "old", body }]);
});

test("stats past 2^53 are exact both ways", async () => {
  const text = '{"frames":9007199254740993,"low":-9223372036854775808}';
  const stats = { frames: 2n ** 53n + 1n, low: -(2n ** 63n) };
  const { client, requests } = scripted([
    json(
      `{"id":"r1","frames":3,"finished":true,"stats":${text},"level":"online","boards":[],"receipt":""}`,
      201,
    ),
  ]);
  const verdict = await client.submit({ ...RUN, claimed: stats });
  expect(requests[0]?.body).toContain(`"claimed":${text}`);
  expect(verdict).toMatchObject({ id: "r1", frames: 3, finished: true, stats });
});

test("looking around makes no player, and two first tickets make one", async () => {
  const { client, requests } = scripted([signedUp, ticket], { keyring: memoryKeyring() });
  expect(await client.player()).toBeUndefined();
  await Promise.all([client.ticket(WALKER), client.ticket(WALKER)]);
  const draw = { line: "POST /v1/games/walker/tickets", token: "new", body: '{"version":"v1"}' };
  expect(requests).toEqual([{ line: "POST /v1/players", body: "{}" }, draw, draw]);
});

test("a token that the server has forgotten is replaced", async () => {
  const { client, requests } = scripted([forgotten, forgotten, signedUp, ticket]);
  expect(await client.player()).toBeUndefined();
  await client.ticket(WALKER);
  await client.ticket(WALKER);
  expect(requests.map(({ token }) => token)).toEqual(["old", "old", undefined, "new", "new"]);
});

test("a replaced token is kept, and is the player's again once the server knows it", async () => {
  const me = json('{"id":"p0","name":"First"}');
  const replies = [forgotten, signedUp, ticket, forgotten, me, ticket];
  const { client, requests } = scripted(replies);
  await client.ticket(WALKER);
  expect(await client.player()).toEqual({ id: "p0", name: "First" });
  await client.ticket(WALKER);
  expect(requests.slice(2).map(({ token }) => token)).toEqual(["new", "new", "old", "old"]);
});

test("a tab that loses the race to sign up plays as the winner", async () => {
  const keyring = memoryKeyring();
  const overtaken: Reply = async (request) => {
    await keyring.change(() => ["other-tab"]);
    return signedUp(request);
  };
  const { client, requests } = scripted([overtaken, ticket], { keyring });
  await client.ticket(WALKER);
  expect(requests[1]?.token).toBe("other-tab");
});

test("ids and cursors are escaped", async () => {
  const { client, requests } = scripted([problem(404, "game_not_found")]);
  await expect(client.board("a/b", "c?d", { limit: 10, cursor: "e&f" })).rejects.toThrow();
  expect(requests[0]?.line).toBe("GET /v1/games/a%2Fb/boards/c%3Fd?limit=10&cursor=e%26f");
});

test("having no entry is not an error, but an unknown board is", async () => {
  const { client } = scripted([problem(404, "entry_not_found"), problem(404, "board_not_found")]);
  expect(await client.standing("walker", "main", "p1")).toBeUndefined();
  await expect(client.standing("walker", "x", "p1")).rejects.toThrow("board_not_found");
});
