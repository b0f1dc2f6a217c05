import { useEffect, useLayoutEffect, useState } from "preact/hooks";

/** Set while the page on show has something to finish before it is replaced. */
let windUp: (() => void) | undefined;

/** The hash of the page to show. */
export function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => (windUp ? windUp() : setHash(location.hash));
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash;
}

/**
 * While `busy`, a link or Back calls `finish`, and is followed only once `busy` is over. Leaving the
 * site cannot be put off, so the browser asks first.
 */
export function useLeaveGuard(busy: boolean, finish: () => void): void {
  useLayoutEffect(() => {
    if (!busy) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    windUp = finish;
    return () => {
      removeEventListener("beforeunload", warn);
      windUp = undefined;
      dispatchEvent(new Event("hashchange"));
    };
  }, [busy]);
}
