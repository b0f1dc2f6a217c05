import type { Board } from "@reprise/sdk";
import { formatNumber, label } from "../site/format.ts";

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

/** In the browser's time zone, unless another is given. */
export function formatInstant(instant: string, timeZone?: string): string {
  return new Date(instant).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
    hourCycle: "h23",
    timeZone,
  });
}

/** Enough of a hash to tell versions apart. */
export function shortVersion(version: string): string {
  return version.slice(0, 12);
}

export function hasPeriods(board: Board): boolean {
  return Boolean(board.period ?? board.cron ?? board.starts ?? board.ends);
}

export function describeBoard(board: Board): string {
  const { order, stat, keep, period, cron, challenge, hold_flagged_top } = board;
  const recurrence = period ?? (cron && `cron ${cron}`);
  return [
    `${order === "desc" ? "Highest" : "Lowest"} ${label(stat)}`,
    keep !== "best" && `${keep} of a player's runs`,
    recurrence ?? (hasPeriods(board) ? "one period" : "all time"),
    challenge && `challenge of ${counted(challenge.attempts, "attempt")}`,
    hold_flagged_top && `holds flagged runs in the top ${formatNumber(hold_flagged_top)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
