import { ApiError, type Filter } from "@reprise/sdk";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Load } from "../hooks/load.ts";
import { useOnline } from "../hooks/online.ts";
import { usePlayer } from "../hooks/player.tsx";
import { useAcceptedRuns } from "../hooks/runs.ts";
import type { Seen } from "../last-seen.ts";
import { client } from "../server.ts";

export interface Pulse {
  live: boolean;
  /** Differs whenever the board may. */
  beat: string;
}

/** Follows a board unless `still`. The player's own runs and name count with no stream too. */
export function usePulse(
  game: string,
  board: string,
  { level, period }: Filter,
  still = false,
): Pulse {
  const [live, onLive] = useState(false);
  const [changes, setChanges] = useState(0);
  const online = useOnline();
  useEffect(() => {
    if (still) return;
    const onChange = () => setChanges((count) => count + 1);
    return client.follow(game, board, { level, period, onChange, onLive });
  }, [game, board, level, period, still]);

  const { player } = usePlayer();
  const beat = [changes, online, useAcceptedRuns(), player?.id, player?.name].join();
  return { live: live && online, beat };
}

/**
 * Reads `subject`, and again on each beat, one read at a time. What is on show stays until its
 * successor arrives, and is marked as a copy if that fails.
 */
export function useLiveLoad<T>(
  read: () => Promise<Seen<T>>,
  subject: string,
  { beat }: Pulse,
): Load<Seen<T>> {
  const [load, setLoad] = useState<Load<Seen<T>>>({ state: "loading" });
  const latest = useRef({ read, refresh() {} });
  latest.current.read = read;

  useEffect(() => {
    let [current, reading, stale] = [true, false, false];
    let copy: Seen<T> | undefined;

    async function attempt(): Promise<Load<Seen<T>>> {
      try {
        const value = await latest.current.read();
        copy = { seenAt: Date.now(), ...value };
        return { state: "loaded", value };
      } catch (error) {
        const isGone = error instanceof ApiError && error.status === 404;
        return copy && !isGone
          ? { state: "loaded", value: copy }
          : { state: "failed", error, retry: refresh };
      }
    }

    async function refresh() {
      stale = true;
      if (reading) return;
      reading = true;
      while (stale && current) {
        stale = false;
        const outcome = await attempt();
        if (current) setLoad(outcome);
      }
      reading = false;
    }

    latest.current.refresh = refresh;
    return () => {
      current = false;
    };
  }, [subject]);
  useEffect(() => void latest.current.refresh(), [subject, beat]);

  return load;
}
