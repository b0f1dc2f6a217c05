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

export function formatMoment(rfc3339: string): string {
  return moments.format(new Date(rfc3339));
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
