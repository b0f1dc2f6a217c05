import type { ChallengeStatus } from "@reprise/sdk";
import { useEffect, useState } from "preact/hooks";
import { useLoad } from "../hooks/load.ts";
import { useOnline } from "../hooks/online.ts";
import { challengeStatus } from "../library.ts";

/** A server that was out of reach is asked again this soon, and any other at least this often. */
const RETRY_MS = 10_000;
const REFRESH_MS = 600_000;

export interface Contest extends ChallengeStatus {
  /** How far the server's clock is ahead of this device's. */
  aheadMs: number;
  /** Why no attempt can start now. */
  obstacle?: "offline" | "not_open" | "no_attempts";
}

/** A challenge's state, read again whenever it is due to turn or `occasion` changes. */
export function useContest(game: string, board?: string, occasion?: string): Contest | undefined {
  const online = useOnline();
  const [turns, setTurns] = useState(0);
  const read = async () => (board ? challengeStatus(game, board) : undefined);
  const load = useLoad(read, [game, board, occasion, online, turns]);
  const seen = load.state === "loaded" ? load.value : undefined;

  useEffect(() => {
    if (!board) return;
    const wait = seen && seen.seenAt === undefined ? untilTurn(seen.value) : RETRY_MS;
    const timer = setTimeout(() => setTurns((turns) => turns + 1), wait);
    return () => clearTimeout(timer);
  }, [load]);

  if (!seen) return undefined;
  const status = seen.value;
  if (seen.seenAt !== undefined) return { ...status, obstacle: "offline" };
  if (status.state !== "open") return { ...status, obstacle: "not_open" };
  return status.attempts_left === 0 ? { ...status, obstacle: "no_attempts" } : status;
}

function untilTurn({ period, now }: ChallengeStatus): number {
  const waits = Object.values(period).map((instant) => Date.parse(instant ?? "") - Date.parse(now));
  return Math.min(REFRESH_MS, ...waits.filter((ms) => ms >= 0)) + 1;
}
