// Following a board's stream of events, for as long as somebody is looking.

import { isVisible, onChanceOfNetwork } from "../tabs/chances.ts";
import { SECOND } from "../waiting.ts";
import { obeyedMs } from "./backoff.ts";

const FIRST_WAIT_MS = SECOND;
const LONGEST_WAIT_MS = 30 * SECOND;

/** What `Client.follow` calls. */
export interface Follower {
  /** Time to read the board. It is also called on each connection, so no change is missed. */
  onChange(): void;
  /** Whether changes are getting through. */
  onLive?(live: boolean): void;
}

type Connect = (signal: AbortSignal) => AsyncIterable<string>;

/** A hidden page hangs up, since a browser has only six connections to an HTTP/1 server. */
export function follow(connect: Connect, follower: Follower, random: () => number): () => void {
  const following = new AbortController();
  let connection: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  let live = false;

  function setLive(now: boolean) {
    if (live === now) return;
    live = now;
    follower.onLive?.(now);
  }

  function hangUp() {
    clearTimeout(timer);
    connection?.abort();
    setLive(false);
  }

  async function listen() {
    hangUp();
    connection = new AbortController();
    const { signal } = connection;
    if (!isVisible() || following.signal.aborted) return;
    let asked = 0;
    try {
      for await (const event of connect(signal)) {
        if (event !== "changed" || signal.aborted) continue;
        failures = 0;
        setLive(true);
        // What it throws is the caller's to hear of, and no failure of the connection.
        queueMicrotask(() => signal.aborted || follower.onChange());
      }
    } catch (error) {
      asked = obeyedMs(error);
    }
    if (signal.aborted) return;
    const nominal = Math.min(FIRST_WAIT_MS * 2 ** failures++, LONGEST_WAIT_MS);
    timer = setTimeout(listen, Math.max(nominal * (0.5 + random() / 2), asked));
    setLive(false);
  }

  const { signal } = following;
  onChanceOfNetwork(listen, signal);
  globalThis.document?.addEventListener("visibilitychange", () => isVisible() || hangUp(), {
    signal,
  });
  void listen();
  return () => {
    following.abort();
    hangUp();
  };
}
