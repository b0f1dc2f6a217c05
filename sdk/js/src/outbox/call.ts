import { base64 } from "@scure/base";
import { obeyedMs, QUICK_BACKOFF_MS, type Retrying, withBackoff } from "../api/backoff.ts";
import type { Client } from "../api/client.ts";
import { ApiError } from "../api/errors.ts";
import { stringifyJson } from "../api/json.ts";
import type { CallResult } from "../engine/courier.ts";
import type { RecordedRun } from "../run.ts";
import type { Problem, RunRow } from "../storage/tables.ts";
import { seemsOffline } from "../tabs/chances.ts";

/** How the latest call for a waiting run goes. It is not stored. */
export interface Progress {
  /** A request is out, or is about to be. */
  sending: boolean;
  /** Why the last request brought no verdict. */
  trouble?: Problem;
}

interface CallOptions {
  /** Present if it is to have the quick backoff. */
  retrying?: Retrying;
  /** Asked before each request, since the backoff may outlast the run or the owner. */
  isWanted(): Promise<boolean>;
  onProgress(progress: Progress): void;
  /** Once for each request, with `accepted`, `unreachable` or the server's code. */
  onOutcome(outcome: string): void;
}

/** Whether its player may still be looking at a spinner. */
export function isJustFinished({ standing }: RunRow): boolean {
  return standing.state === "waiting" && Math.abs(Date.now() - standing.since) < QUICK_BACKOFF_MS;
}

/** Makes one of the courier's calls. It never fails. */
export async function call(
  client: Client,
  run: RecordedRun,
  { retrying, isWanted, onProgress, onOutcome }: CallOptions,
): Promise<CallResult> {
  const failed = (error: unknown, sending: boolean) => {
    onOutcome(error instanceof ApiError ? error.code : "unreachable");
    onProgress({ sending, trouble: problemOf(error) });
  };
  const attempt = async () => (await isWanted()) && client.submit(run, { once: true });
  onProgress({ sending: true });
  try {
    checkEncoding(run.tape);
    const verdict = await (retrying && !seemsOffline()
      ? withBackoff(attempt, retrying, ({ cause }) => failed(cause, true))
      : attempt());
    if (!verdict) return { is: "not_yet" };
    onOutcome("accepted");
    return { is: "accepted", answer: stringifyJson(verdict) };
  } catch (error) {
    const result = resultOf(error);
    failed(error, result.is === "rejected");
    return result;
  }
}

/** Such a tape has no digest to send, so it gets the server's answer from here. */
function checkEncoding(tape: string): void {
  try {
    base64.decode(tape);
  } catch {
    const detail = "the tape is not canonical base64";
    throw new ApiError({ status: 400, code: "invalid_encoding", detail });
  }
}

function resultOf(error: unknown): CallResult {
  const waitMs = obeyedMs(error);
  if (!(error instanceof ApiError)) return { is: "unreachable", waitMs };
  if (error.final) return { is: "rejected", answer: stringifyJson(problemOf(error)) };
  if (error.status === 429 || error.code === "busy") return { is: "busy", waitMs };
  const isThisRuns = error.status < 500 || error.code === "timed_out";
  return { is: isThisRuns ? "not_yet" : "unreachable", waitMs };
}

function problemOf(error: unknown): Problem {
  const detail = error instanceof Error ? error.message : String(error);
  return { code: error instanceof ApiError ? error.code : "connection_lost", detail };
}
