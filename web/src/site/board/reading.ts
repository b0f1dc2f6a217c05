import type { BoardPage, Entry } from "@reprise/sdk";
import type { Load } from "../hooks/load.ts";
import { usePlayer } from "../hooks/player.tsx";
import { recall, type Seen } from "../last-seen.ts";
import { client } from "../server.ts";
import { writeChoice } from "./choice.ts";
import { type Pulse, useLiveLoad } from "./live.ts";
import type { Place } from "./place.ts";

export interface Reading extends BoardPage {
  /** The player's entry, on this page or another. */
  own?: Entry;
}

/** The entries that a place shows, kept up to date. Only a first page is kept on the device. */
export function useReading(
  { game, board: { name }, choice }: Place,
  pulse: Pulse,
): Load<Seen<Reading>> {
  const { view, level, period, cursor, limit, players } = choice;
  const me = usePlayer().player?.id;
  const compared = view === "compare" ? players : [];

  async function page(): Promise<BoardPage> {
    const ids = [...new Set([...compared, ...(me ? [me] : [])])];
    if (view === "compare" && ids.length > 0) return client.among(game, name, ids, choice);
    const around =
      view === "around" && me && (await client.around(game, name, me, { level, period, limit }));
    return around || client.board(game, name, { level, period, limit, cursor });
  }

  async function read(): Promise<Reading> {
    const shown = await page();
    const own = shown.entries.find((entry) => entry.player.id === me);
    if (own || !me || view !== "top" || shown.entries.length === shown.total)
      return { ...shown, own };
    // Unlike `standing`, this does not fail for a player who has no entry.
    const filter = { level, period: shown.period.start };
    return { ...shown, own: (await client.among(game, name, [me], filter)).entries[0] };
  }

  const subject = `board ${game} ${name} ${writeChoice({ view, level, period, cursor, limit, players: compared })}`;
  const isKept = view === "top" && !cursor;
  return useLiveLoad(
    async () => (isKept ? recall(subject, read) : { value: await read() }),
    subject,
    pulse,
  );
}
