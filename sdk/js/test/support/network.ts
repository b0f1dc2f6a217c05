import { Client, type ClientOptions, type RecordedRun } from "@reprise/sdk";
import { memoryKeyring } from "../../src/api/identity.ts";

export const NOW = Date.parse("2030-01-01T00:00:00Z");

export const RUN: RecordedRun = {
  game: "walker",
  ticket: {
    id: "t1",
    seed: "1",
    version: "v1",
    issued_at: "2030-01-01T00:00:00Z",
    expires_at: "2030-01-02T00:00:00Z",
  },
  frames: 3,
  tape: "IQM=",
  claimed: { score: 108n },
};

export type Reply = (request: Request) => Response | Promise<Response>;

export const json =
  (text: string, status = 200): Reply =>
  () =>
    new Response(text, { status, headers: { "content-type": "application/json" } });

export const problem =
  (status: number, code: string, headers = {}): Reply =>
  () =>
    new Response(JSON.stringify({ status, title: code, code, detail: `because of ${code}` }), {
      status,
      headers: { "content-type": "application/problem+json", ...headers },
    });

export const accepted = json(
  '{"id":"r1","frames":3,"finished":false,"stats":{"score":108},"level":"online","boards":[],"receipt":"a.b.c"}',
  201,
);

export const lost: Reply = () => Promise.reject(new TypeError("fetch failed"));

interface Options extends Partial<ClientOptions> {
  random?(): number;
}

/** A client whose requests get `replies` in turn, the last for ever, and whose waits take no time. */
export function scripted(replies: Reply[], { random = () => 1, ...options }: Options = {}) {
  const requests: { line: string; token: string | undefined; body: string }[] = [];
  const waits: number[] = [];
  const client = new Client({
    url: "https://reprise.invalid/",
    keyring: memoryKeyring(["old"]),
    retrying: { random, now: () => NOW, sleep: async (ms) => void waits.push(ms) },
    async fetch(url, init) {
      const request = new Request(url, init);
      const reply = (replies.length > 1 ? replies.shift() : replies[0]) ?? lost;
      const { pathname, search } = new URL(request.url);
      requests.push({
        line: `${request.method} ${pathname}${search}`,
        token: request.headers.get("authorization")?.replace("Bearer ", ""),
        body: String(init?.body ?? ""),
      });
      return reply(request);
    },
    ...options,
  });
  return { client, requests, waits };
}
