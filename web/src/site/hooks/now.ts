import { useEffect, useState } from "preact/hooks";

const TICK_MS = 30_000;

/** The time, often enough to keep an age in minutes true. */
export function useNow(): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
