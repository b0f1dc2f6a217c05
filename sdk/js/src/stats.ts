// A stat as players read it.

const numbers = new Intl.NumberFormat();

/** The end of the name of a stat that is a time, in milliseconds. */
const TIME_SUFFIX = /_ms$/;

/** A time such as `1:23.250` if `name` ends in `_ms`, or else a number in the player's locale. */
export function formatStat(name: string, value: bigint | number): string {
  if (!TIME_SUFFIX.test(name)) return numbers.format(value);
  const ms = value < 0 ? -BigInt(value) : BigInt(value);
  const part = (unit: bigint, of: bigint, digits: number) =>
    String((ms / unit) % of).padStart(digits, "0");
  const minutes = ms < 3_600_000n ? ms / 60_000n : `${ms / 3_600_000n}:${part(60_000n, 60n, 2)}`;
  return `${value < 0 ? "-" : ""}${minutes}:${part(1_000n, 60n, 2)}.${part(1n, 1_000n, 3)}`;
}

/** A stat's name as words: `best_lap_ms` is "best lap". */
export function statLabel(name: string): string {
  return name.replace(TIME_SUFFIX, "").replaceAll(/[_-]/g, " ");
}
