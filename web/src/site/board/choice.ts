// What a board's page shows. It is all in the URL, so that Back works and a link can be passed on.

import type { Level } from "@reprise/sdk";
import { LEVEL_MEANINGS } from "../components/level.tsx";

const VIEWS = ["top", "around", "compare", "history", "archive"] as const;
/** With the player, as many as the server reads at once. */
export const MAX_COMPARED = 199;

export interface Choice {
  view: (typeof VIEWS)[number];
  period?: string;
  level?: Level;
  cursor?: string;
  limit?: number;
  /** The ids of the players to compare. */
  players: string[];
}

export function readChoice(query: string): Choice {
  const { view, period, level, cursor, limit, players } = Object.fromEntries(
    new URLSearchParams(query),
  );
  return {
    view: VIEWS.find((known) => known === view) ?? "top",
    period: period || undefined,
    level: level && Object.hasOwn(LEVEL_MEANINGS, level) ? (level as Level) : undefined,
    cursor: cursor || undefined,
    limit: /^[1-9]\d{0,3}$/.test(limit ?? "") ? Number(limit) : undefined,
    players: (players ?? "").split(",").filter(Boolean).slice(0, MAX_COMPARED),
  };
}

export function writeChoice({ view, players, ...rest }: Partial<Choice>): string {
  const fields = { view: view !== "top" && view, ...rest, players: players?.join() };
  const given = Object.entries(fields).flatMap(([name, value]) =>
    value ? [[name, `${value}`]] : [],
  );
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}
