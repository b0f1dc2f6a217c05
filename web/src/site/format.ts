import type { Manifest } from "@reprise/sdk";

const numbers = new Intl.NumberFormat();
const moments = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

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
  return name.replaceAll(/[_-]/g, " ");
}

/** An error's message, which the SDK and the server write as a clause. */
export function sentence(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.charAt(0).toUpperCase() + message.slice(1).replace(/[^.!?]$/, "$&.");
}
