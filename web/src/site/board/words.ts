// A board's rules and reasons, as a player would say them.

import type { Board, Period } from "@reprise/sdk";
import { formatDuration, formatStat, label } from "../format.ts";

const KEEPS = {
  best: "Each player’s best run",
  latest: "Each player’s latest run",
  sum: "Each player’s runs added up",
};

const REASONS: Record<string, string> = {
  other_season: "played on another season’s version",
  stats_differ: "another kind of run",
  stat_missing: "played on another version",
  not_finished: "not played to the end",
  level_too_low: "its trust level is too low",
  no_period: "the board was not open",
  period_final: "arrived after the close",
  period_wiped: "the period was wiped",
  player_banned: "you are banned",
  held_for_review: "held for review",
  run_hidden: "hidden by the operator",
  challenge_run: "takes no challenge’s runs",
  not_this_challenge: "not an attempt at this challenge",
};

/** Why a board does not count a run. A newer server may have reasons that are not listed. */
export function inWords(reason: string, board?: Board): string {
  if (reason === "level_too_low" && board) return `${board.min_level} runs only`;
  return REASONS[reason] ?? label(reason);
}

export function sortKeys({ stat, order, then }: Board): Board["then"] {
  return [{ stat, order }, ...then];
}

export function hasPeriods({ period, cron, starts, ends }: Board): boolean {
  return Boolean(period ?? cron ?? starts ?? ends);
}

/** The value of a board's sort key, by the key's place. */
export function formatKey(board: Board, key: number, value: bigint | number): string {
  return formatStat(sortKeys(board)[key]?.stat ?? "", value);
}

export function ranking(board: Board): string {
  const keys = sortKeys(board).map(
    ({ stat, order }) => `${order === "desc" ? "highest" : "lowest"} ${label(stat)}`,
  );
  return keys.join(", then ").replace(/^./, (initial) => initial.toUpperCase());
}

export function terms({ keep, finished_only, min_level, where, period }: Board): string {
  return [
    KEEPS[keep],
    ...(period ? [`starts afresh ${period}`] : []),
    ...(finished_only ? ["finished runs only"] : []),
    ...(min_level === "offline" ? [] : [`${min_level} runs only`]),
    ...Object.entries(where).map(([name, value]) => `${label(name)} ${value}`),
  ].join(" · ");
}

export function timeLeft({ start, end, final_at }: Period, now: number): string {
  const until = (instant: string | null) => (instant ? Date.parse(instant) - now : Infinity);
  if (until(start) > 0) return `Opens in ${formatDuration(until(start))}`;
  if (!end) return "Open";
  if (until(end) > 0) return `Ends in ${formatDuration(until(end))}`;
  return until(final_at) > 0 ? `Closed, and final in ${formatDuration(until(final_at))}` : "Final";
}
