import { afterEach, expect, test, vi } from "vitest";
import { retryAfterMs } from "../src/api/backoff.ts";
import {
  accepted,
  json,
  lost,
  NOW,
  problem,
  type Reply,
  RUN,
  scripted,
} from "./support/network.ts";

const busy = (headers = {}) => problem(503, "busy", headers);
const date = (ms: number) => new Date(ms).toUTCString();
const DAY = 86_400_000;

const sequences: [string, Reply, number, number[]][] = [
  ["no header, no jitter", busy(), 1, [1000, 2000, 4000, 4000]],
  ["no header, most jitter", busy(), 0, [500, 1000, 2000, 2000, 2000, 2000, 1500]],
  ["a lost connection", lost, 0.5, [750, 1500, 3000, 3000, 2750]],
  ["a rate limit", problem(429, "rate_limited"), 1, [1000, 2000, 4000, 4000]],
  ["Retry-After: 1", busy({ "retry-after": "1" }), 0, [1000, 1000, 2000, 2000, 2000, 2000, 1000]],
  ["Retry-After: 3", busy({ "retry-after": "3" }), 1, [3000, 3000, 4000]],
  ["Retry-After past the budget", busy({ "retry-after": "12" }), 1, []],
  ["Retry-After as a date", busy({ "retry-after": date(NOW + 5000) }), 1, [5000, 5000]],
  ["a date gone by", busy({ "retry-after": date(NOW - DAY) }), 1, [1000, 2000, 4000, 4000]],
  [
    "a date from a clock a day ahead",
    busy({ "retry-after": date(NOW + DAY + 5000), date: date(NOW + DAY) }),
    1,
    [5000, 5000],
  ],
  ["a header that is neither", busy({ "retry-after": "soon" }), 1, [1000, 2000, 4000, 4000]],
];

test.each(sequences)("the waits after %s", async (_, reply, random, expected) => {
  const { client, waits, requests } = scripted([reply], { random: () => random });
  await expect(client.submit(RUN)).rejects.toMatchObject({ transient: true });
  expect(waits).toEqual(expected);
  expect(requests).toHaveLength(expected.length + 1);
});

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ["Sun, 06 Nov 1994 08:51:37 GMT", 120_000],
  ["Sunday, 06-Nov-94 08:51:37 GMT", 120_000],
  ["Sun Nov  6 08:51:37 1994", 120_000],
  ["86401", DAY],
  ["9".repeat(400), DAY],
  ["Fri, 31 Dec 9999 23:59:59 GMT", DAY],
  ["-1", undefined],
  ["1.5", undefined],
  ["in 2099", undefined],
])("Retry-After: %s is read as RFC 9110 has it, in any time zone", (value, ms) => {
  vi.stubEnv("TZ", "America/New_York");
  const headers = new Headers({ "retry-after": value, date: "Sun, 06 Nov 1994 08:49:37 GMT" });
  expect(retryAfterMs(headers, NOW)).toBe(ms);
});

test("each wait draws its own jitter, and is announced with its cause", async () => {
  const draws = [0, 1, 0.5];
  const { client } = scripted([busy(), lost, busy(), accepted], {
    random: () => draws.shift() ?? 0,
  });
  const announced: string[] = [];
  await client.submit(RUN, { onWait: ({ ms, cause }) => announced.push(`${cause.code} ${ms}`) });
  expect(announced).toEqual(["busy 500", "connection_lost 2000", "busy 3000"]);
});

test("a request that hangs counts as a lost connection", async () => {
  const hang: Reply = ({ signal }) =>
    new Promise((_, reject) => signal.addEventListener("abort", reject));
  const { client, waits } = scripted([hang], { timeoutMs: 1 });
  await expect(client.submit(RUN)).rejects.toThrow("did not answer in time");
  expect(waits).toEqual([1000, 2000, 4000, 4000]);
});

const html = (status: number) => () => new Response("<h1>Hello</h1>", { status });

test.each<[string, Reply]>([
  ["a proxy's 502", html(502)],
  ["a proxy's 403", html(403)],
  ["a captive portal's page", html(200)],
  ["a captive portal's JSON", json('{"id":"portal"}', 201)],
  ["a gateway's JSON error", json('{"code":"forbidden","detail":"no"}', 403)],
  ["a cut-off verdict", json('{"id":"r1","frames":3,', 201)],
])("%s is no verdict", async (_, stranger) => {
  const { client, waits } = scripted([stranger, accepted]);
  expect(await client.submit(RUN)).toMatchObject({ id: "r1" });
  expect(waits).toEqual([1000]);
});

test("a refusal is not retried", async () => {
  const { client, requests } = scripted([problem(422, "result_mismatch"), accepted]);
  await expect(client.submit(RUN)).rejects.toMatchObject({
    name: "ApiError",
    status: 422,
    code: "result_mismatch",
    message: "because of result_mismatch",
  });
  expect(requests).toHaveLength(1);
});
