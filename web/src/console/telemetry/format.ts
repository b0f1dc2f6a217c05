const DAY_SECONDS = 86_400;
const date = { month: "short", day: "numeric", timeZone: "UTC" } as const;
const days = new Intl.DateTimeFormat(undefined, date);
const hours = new Intl.DateTimeFormat(undefined, {
  ...date,
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

export function formatDay(second: number): string {
  return days.format(second * 1000);
}

export function formatHour(second: number): string {
  return hours.format(second * 1000);
}

export function formatSteps(steps: number[]): string[] {
  return steps.map(steps.every((step) => step % DAY_SECONDS === 0) ? formatDay : formatHour);
}

export function formatBytes(bytes: number): string {
  const [value, unit] = bytes < 1 << 20 ? [bytes / 1024, "KiB"] : [bytes / (1 << 20), "MiB"];
  return `${value.toLocaleString(undefined, { maximumFractionDigits: 1 })} ${unit}`;
}

/** The time that every event of a latency bin is under. The last bin has no such time. */
export function formatBin(bin: number): string {
  const units = [
    [86_400_000, "d"],
    [3_600_000, "h"],
    [60_000, "min"],
    [1000, "s"],
  ] as const;
  const [size, unit] = units.find(([size]) => 2 ** bin >= size) ?? [1, "ms"];
  return bin === 31 ? "> 12 d" : `< ${Math.ceil((2 ** bin / size) * 10) / 10} ${unit}`;
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
