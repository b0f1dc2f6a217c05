export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** What `promise` gives, or `undefined` if that takes longer than `ms`. */
export function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export function every(ms: number, until: AbortSignal, action: () => void): void {
  if (until.aborted) return;
  const timer = setInterval(action, ms);
  until.addEventListener("abort", () => clearInterval(timer));
}

/** Runs each piece of work when the one before has ended, well or badly. */
export function inTurn(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(ignore);
    return result;
  };
}

/** For a failure that something else will notice, or try again. */
export function ignore(): undefined {}
