import { useEffect, useState } from "preact/hooks";

/** The time, by default often enough to keep an age in minutes true. */
export function useNow(everyMs = 30_000): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
