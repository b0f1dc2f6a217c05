import { type Manifest, type Period, statLabel } from "@reprise/sdk";

export { formatStat } from "@reprise/sdk";

const numbers = new Intl.NumberFormat();
const MOMENT = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" } as const;
const moments = new Intl.DateTimeFormat(undefined, MOMENT);
const datedMoments = new Intl.DateTimeFormat(undefined, { ...MOMENT, year: "numeric" });

export function formatNumber(value: bigint | number): string {
  return numbers.format(value);
}

export function formatMoment(ms: number): string {
  return moments.format(ms);
}

/** In the language of the words around it. */
const ages = new Intl.RelativeTimeFormat("en");

export function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return ages.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 24 ? ages.format(-hours, "hour") : ages.format(-Math.floor(hours / 24), "day");
}

/** In the player's time zone, and with its year unless that is this one. */
export function formatPeriod({ start, end }: Period): string {
  const from = new Date(start);
  const format = from.getFullYear() === new Date().getFullYear() ? moments : datedMoments;
  if (!end) return `Since ${format.format(from)}`;
  if (from.getTime() === 0) return `Until ${format.format(new Date(end))}`;
  return format.formatRange(from, new Date(end));
}

/** Its two largest units. */
export function formatDuration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${formatNumber(Math.floor(hours / 24))} d ${hours % 24} h`;
  if (hours >= 1) return `${hours} h ${minutes % 60} min`;
  return minutes >= 1 ? `${minutes} min` : "under a minute";
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

/** The stats that are meant for players. */
export function shownStats({ stats, hidden_stats }: Manifest): string[] {
  return stats.filter((name) => !hidden_stats.includes(name));
}

/** Minutes and seconds, or moves for a turn-based game. */
export function formatFrames(frames: number, tickRate: number | undefined): string {
  if (!tickRate) return `${formatNumber(frames)} ${frames === 1 ? "move" : "moves"}`;
  const seconds = Math.floor(frames / tickRate);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** A manifest's identifier, such as `rocks_hit`, as words. */
export function label(name: string): string {
  return statLabel(name).replace(/@(\d+)$/, ", season $1");
}

/** An error's message, which the SDK and the server write as a clause. */
export function sentence(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.charAt(0).toUpperCase() + message.slice(1).replace(/[^.!?]$/, "$&.");
}
