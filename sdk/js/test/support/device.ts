import { readFile } from "node:fs/promises";
import { type Manifest, Reprise, type RepriseOptions } from "@reprise/sdk";
import { onTestFinished, vi } from "vitest";
import { memoryDatabase } from "../../src/storage/memory.ts";
import type { Store } from "../../src/storage/tables.ts";
import { keyringIn } from "../../src/tabs/device.ts";
import { localLocks } from "../../src/tabs/locks.ts";
import { accepted, json, lost, NOW, type Reply } from "./network.ts";

export const [SECOND, DAY] = [1_000, 86_400_000];
export const RECORDING = { frames: 3, tape: "IQM=" };
export const WALKER = {
  name: "walker",
  version: "v1",
  input_bits: 4,
  limits: { max_frames: 100 },
} as Manifest;

const path = "../../../../crates/reprise-server/generated/site/reprise.wasm";
const module = await WebAssembly.compile(await readFile(new URL(path, import.meta.url)));
const realSetImmediate = setImmediate;

/** A device in virtual time, whose store outlives each `open`, and a server a week behind its clock. */
export function world() {
  vi.useFakeTimers({ now: NOW + 7 * DAY });
  onTestFinished(() => void vi.useRealTimers());
  const store: Store = memoryDatabase();
  const books = new Map<string, object[]>();
  let drawn = 0;
  const ticket = (days: number) => ({
    id: `t${++drawn}`,
    seed: "1",
    version: "v1",
    issued_at: new Date(NOW).toISOString(),
    expires_at: new Date(NOW + days * DAY).toISOString(),
  });

  const server = {
    reachable: true,
    /** How many more tickets it will stock. */
    allowance: 40,
    losesBooks: false,
    /** Of a challenge that allows two, by the id of their draw. */
    attempts: new Map<string, object>(),
    losesAttempts: false,
    submission: accepted,
    submissions: [] as { at: number; ticket?: string; token?: string }[],
    orders: [] as { book: string; held: number }[],
    batches: 0,
  };

  function attempt(draw: string): Response {
    const { attempts } = server;
    if (!attempts.has(draw) && attempts.size < 2) attempts.set(draw, ticket(1));
    if (attempts.has(draw)) return Response.json(attempts.get(draw));
    const headers = { "content-type": "application/problem+json" };
    return Response.json({ code: "no_attempts_left", detail: "none" }, { status: 403, headers });
  }

  const answer: Reply = async (request) => {
    const [, , resource, id, , book = ""] = new URL(request.url).pathname.split("/");
    if (!server.reachable) return lost(request);
    if (resource === "players") return json('{"id":"p","name":"P","token":"first"}')(request);
    if (resource === "telemetry") {
      server.batches++;
      return new Response(null, { status: 204 });
    }
    if (resource === "tickets") {
      const token = request.headers.get("authorization")?.replace("Bearer ", "");
      server.submissions.push({ at: Date.now(), ticket: id, token });
      return server.submission(request);
    }
    const { held, draw } = await request.json();
    if (draw) {
      const drawn = attempt(draw);
      return server.losesAttempts ? lost(request) : drawn;
    }
    if (!book) return Response.json(ticket(1));
    server.orders.push({ book, held });
    const length = books.has(book) ? 0 : Math.min(Math.max(10 - held, 3), server.allowance);
    server.allowance -= length;
    const tickets = books.get(book) ?? Array.from({ length }, () => ticket(30));
    books.set(book, tickets);
    if (server.losesBooks) return lost(request);
    return Response.json({ tickets, size: 10, renew_after_secs: DAY / SECOND });
  };

  async function open(options: Partial<RepriseOptions> = {}): Promise<Reprise> {
    const acquire = localLocks();
    const reprise = await Reprise.open({
      url: "https://reprise.invalid",
      module,
      device: {
        keeps: true,
        keepsPlayer: true,
        store,
        acquire,
        keyring: keyringIn(store, acquire),
        close() {},
      },
      fetch: async (url, init) => answer(new Request(url, init)),
      retrying: {
        random: () => 1,
        now: Date.now,
        sleep: (ms) => new Promise((wake) => setTimeout(wake, ms)),
      },
      ...options,
    });
    onTestFinished(() => reprise.close());
    await pass(0);
    return reprise;
  }

  return { store, server, open };
}

/** Lets virtual time pass, a second at a time, and all that follows from each finish. */
export async function pass(ms: number): Promise<void> {
  for (let left = ms; left >= 0; left -= SECOND) {
    for (let turn = 0; turn < 20; turn++) await new Promise((next) => realSetImmediate(next));
    await vi.advanceTimersByTimeAsync(Math.min(left, SECOND));
  }
}

export function leap(ms: number): void {
  vi.setSystemTime(Date.now() + ms);
}

export async function play(reprise: Reprise) {
  const run = await reprise.start(WALKER);
  await run.finish(RECORDING);
  await pass(0);
  return run;
}

export const states = (reprise: Reprise) => reprise.runs.list().map(({ state }) => state);
