import { expect, test } from "vitest";
import { memoryKeyring } from "../src/api/identity.ts";
import { play, WALKER, world } from "./support/device.ts";
import { accepted, json, lost, problem, type Reply, RUN, scripted } from "./support/network.ts";

const unknownToken = problem(401, "unauthenticated");
const done: Reply = () => new Response(null, { status: 204 });
const signedIn = json('{"id":"alice","name":"Alice","token":"new","recovery_code":"NEXT"}', 201);
const player = (id: string) => json(`{"id":"${id}","name":"${id}"}`);

test("a run whose token was revoked goes with the token of a later login", async () => {
  const keyring = memoryKeyring(["bob", "alice again", "revoked"]);
  const run = { ...RUN, ticket: { ...RUN.ticket, token: "revoked" } };
  const notBobs = problem(403, "not_your_ticket");
  const { client, requests } = scripted([unknownToken, notBobs, accepted], { keyring });
  await client.submit(run);
  expect(requests.map(({ token }) => token)).toEqual(["revoked", "bob", "alice again"]);

  const stranded = scripted([unknownToken, notBobs], { keyring }).client.submit(run);
  await expect(stranded).rejects.toMatchObject({ code: "unauthenticated", final: false });
});

test("a recovery code whose answer was lost is sent again with the same key", async () => {
  const { client, requests } = scripted([lost, signedIn, player("bob")]);
  await expect(client.account.signIn({ recovery_code: "CODE" })).rejects.toThrow();
  const { recovery_code } = await client.account.signIn({ recovery_code: "CODE" });
  expect(recovery_code).toBe("NEXT");
  expect(requests[0]?.body).toMatch(/"retry_key":"\w{32}"/);
  expect(requests[1]?.body).toBe(requests[0]?.body);
});

test("signing in as a player that the device has keeps their token", async () => {
  const keyring = memoryKeyring(["bob", "alice"]);
  const { client, requests } = scripted([signedIn, player("bob"), player("alice"), done], {
    keyring,
  });
  await client.account.signIn({ jwt: "a.b.c" });
  expect(await keyring.tokens()).toEqual(["alice", "bob"]);
  expect(requests.at(-1)).toMatchObject({
    line: "DELETE /v1/players/me/tokens/current",
    token: "new",
  });
});

test("deleting never reaches an earlier player, and a captive portal's 200 is no deletion", async () => {
  const keyring = memoryKeyring(["revoked", "bob"]);
  const { client, requests } = scripted([unknownToken, json("{}")], { keyring });
  await expect(client.account.delete()).rejects.toMatchObject({ code: "unauthenticated" });
  await expect(client.account.delete()).rejects.toMatchObject({ code: "connection_lost" });
  expect(requests.map(({ token }) => token)).toEqual(["revoked", "revoked"]);
  expect(await keyring.tokens()).toEqual(["revoked", "bob"]);
});

test("the next player gets a stock at once, though the last one's allowance was used up", async () => {
  const { server, open, store } = world();
  server.allowance = 2;
  const reprise = await open();
  await reprise.keepInStock(WALKER);
  await store.write((stored) => stored.put("player", "tokens", ["next", "first"]));
  server.allowance = 40;
  await reprise.keepInStock(WALKER);
  server.reachable = false;
  expect(await play(reprise)).toMatchObject({ kind: "stocked" });
});
