import { DAY, HOUR, SECOND } from "../waiting.ts";
import { ApiError, ConnectionError, type RequestError } from "./errors.ts";

const FIRST_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 4_000;
/** 1 + 2 + 4 + 4 s: about as long as a player will look at a spinner. */
export const QUICK_BACKOFF_MS = 11_000;

/** All that the backoff knows of the outside world. */
export interface Retrying {
  /** From 0 to 1. */
  random(): number;
  /** Milliseconds since 1970, to read a `Retry-After` that is a date. */
  now(): number;
  /** Resolves after so many milliseconds. */
  sleep(ms: number): Promise<void>;
}

export const realRetrying: Retrying = {
  random: Math.random,
  now: Date.now,
  sleep: (ms) => new Promise((wake) => setTimeout(wake, ms)),
};

/** One wait of the backoff. */
export interface Wait {
  /** How long it lasts. */
  ms: number;
  /** Why the attempt before it failed. */
  cause: RequestError;
}

/**
 * The wait that follows `earlier` ones, or `undefined` to give up. The last is cut to what is left
 * of the budget, unless the server asked for more than that.
 */
export function nextWait(earlier: number[], random: number, retryAfterMs = 0): number | undefined {
  const left = earlier.reduce((budget, wait) => budget - wait, QUICK_BACKOFF_MS);
  if (left <= 0 || retryAfterMs > left) return undefined;
  const nominal = Math.min(FIRST_WAIT_MS * 2 ** earlier.length, LONGEST_WAIT_MS);
  const jittered = Math.round(nominal * (0.5 + random / 2));
  return Math.min(Math.max(jittered, retryAfterMs), left);
}

/** Repeats `attempt` while it fails for a transient reason and the budget lasts. */
export async function withBackoff<T>(
  attempt: () => Promise<T>,
  { random, sleep }: Retrying,
  onWait?: (wait: Wait) => void,
): Promise<T> {
  const waits: number[] = [];
  for (;;) {
    try {
      return await attempt();
    } catch (cause) {
      if (!isTransient(cause)) throw cause;
      const ms = nextWait(waits, random(), cause.retryAfterMs);
      if (ms === undefined) throw cause;
      waits.push(ms);
      onWait?.({ ms, cause });
      await sleep(ms);
    }
  }
}

/**
 * At most a day. A date is measured from the answer's own `Date` if it has one: this device's clock
 * may be off.
 */
export function retryAfterMs(headers: Headers, now: number): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const sent = parseHttpDate(headers.get("date") ?? "") || now;
  const ms = /^\d+$/.test(value) ? Number(value) * SECOND : parseHttpDate(value) - sent;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), DAY);
}

/** What a run or a live board waits of it, so that one mistaken header cannot silence them. */
export function obeyedMs(error: unknown): number {
  return Math.min((error as Partial<RequestError>).retryAfterMs ?? 0, HOUR);
}

/** `Date.parse` alone finds a date in almost any text, and takes one with no zone for local time. */
function parseHttpDate(text: string): number {
  if (/^[A-Z][a-z]+, .+ GMT$/.test(text)) return Date.parse(text);
  return /^[A-Z][a-z]{2} [A-Z][a-z]{2} .+ \d{4}$/.test(text)
    ? Date.parse(`${text} GMT`)
    : Number.NaN;
}

function isTransient(error: unknown): error is RequestError {
  return (error instanceof ApiError || error instanceof ConnectionError) && error.transient;
}
