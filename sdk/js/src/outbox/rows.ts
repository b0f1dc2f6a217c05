// Each change to a run's rows, inside a transaction of the caller's.

import * as v from "valibot";
import * as answers from "../api/answers.ts";
import { parseJson } from "../api/json.ts";
import type { Settled } from "../engine/courier.ts";
import type { RecordedRun, Recording } from "../run.ts";
import type { Reading, Writing } from "../storage/database.ts";
import type { RunRow, Standing, Tables } from "../storage/tables.ts";

/** Enough to look back over an evening. Their tapes are on the server. */
const ACCEPTED_LISTED = 50;

export function record(stored: Writing<Tables>, row: RunRow, recording: Recording): void {
  const { frames, tape, claimed, timeline, checkpoints } = recording;
  stored.put("runs", row.ticket.id, { ...row, frames, claimed, timeline, checkpoints });
  stored.put("tapes", row.ticket.id, tape);
}

export function remove(stored: Writing<Tables>, id: string): void {
  stored.delete("runs", id);
  stored.delete("tapes", id);
}

export function waiting(row: RunRow): RunRow {
  return { ...row, standing: { state: "waiting", since: Date.now() } };
}

export async function recorded(
  stored: Reading<Tables>,
  id: string,
): Promise<(RunRow & RecordedRun) | undefined> {
  const [row, tape] = await Promise.all([stored.get("runs", id), stored.get("tapes", id)]);
  return row && tape !== undefined ? { ...row, tape } : undefined;
}

/** What was saved of a play that nobody finished is submitted as it is. */
export async function adopt(stored: Writing<Tables>, play: string): Promise<void> {
  for (const [id, row] of await stored.entries("runs")) {
    if (row.standing.state !== "playing" || row.standing.play !== play) continue;
    if (row.frames > 0) stored.put("runs", id, waiting(row));
    else remove(stored, id);
  }
}

export async function settle(stored: Writing<Tables>, event: Settled): Promise<void> {
  const [row, standing] = [await stored.get("runs", event.key), standingAfter(event)];
  if (!row || !standing) return;
  const shed = standing.state === "accepted" && { timeline: undefined, checkpoints: undefined };
  stored.put("runs", event.key, { ...row, standing, ...shed });
  if (standing.state !== "accepted") return;
  stored.delete("tapes", event.key);
  const others = (await stored.entries("runs"))
    .filter(([id, other]) => other.standing.state === "accepted" && id !== event.key)
    .sort(([, a], [, b]) => b.startedAt - a.startedAt);
  for (const [id] of others.slice(ACCEPTED_LISTED - 1)) remove(stored, id);
}

function standingAfter({ ending, answer }: Settled): Standing | undefined {
  switch (ending) {
    case "delivered":
      return { state: "accepted", verdict: v.parse(answers.verdict, parseJson(answer)) };
    case "rejected":
      return { state: "refused", problem: v.parse(answers.problem, parseJson(answer)) };
    case "expired":
      return { state: "expired" };
    // The run was discarded, or still waits and gets a new message.
    case "cancelled":
    case "corrupt":
      return undefined;
  }
}
