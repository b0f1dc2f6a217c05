import { useEffect, useState } from "preact/hooks";

export type Load<T> =
  | { state: "loading" }
  | { state: "loaded"; value: T }
  | { state: "failed"; error: unknown; retry(): void };

/** Runs `fetch` whenever `inputs` change. What was loaded stays until its successor arrives. */
export function useLoad<T>(fetch: () => Promise<T>, inputs: unknown[]): Load<T> {
  const [load, setLoad] = useState<Load<T>>({ state: "loading" });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    let current = true;
    const retry = () => {
      setLoad({ state: "loading" });
      setAttempt(attempt + 1);
    };
    fetch().then(
      (value) => current && setLoad({ state: "loaded", value }),
      (error) => current && setLoad({ state: "failed", error, retry }),
    );
    return () => {
      current = false;
    };
  }, [...inputs, attempt]);

  return load;
}
