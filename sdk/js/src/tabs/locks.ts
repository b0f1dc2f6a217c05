import { ignore } from "../waiting.ts";

export interface Lock {
  release(): void;
  /** Resolves when it is no longer held, for any reason. */
  gone: Promise<unknown>;
}

export type Acquire = (name: string, options?: LockOptions) => Promise<Lock>;

/** Locks among all tabs, which the browser frees when a tab closes or crashes. */
export function webLocks(manager: LockManager, prefix: string): Acquire {
  return (name, options = {}) =>
    new Promise((granted, refused) => {
      const request: Promise<unknown> = manager.request(`${prefix} ${name}`, options, () => {
        return new Promise<void>((release) => granted({ release, gone: request.catch(ignore) }));
      });
      request.catch(refused);
    });
}

/** For a page that shares nothing with others. */
export function localLocks(): Acquire {
  const held = new Map<string, Promise<void>>();
  return async (name) => {
    while (held.has(name)) await held.get(name);
    let release = () => {};
    const gone = new Promise<void>((resolve) => {
      release = resolve;
    }).then(() => void held.delete(name));
    held.set(name, gone);
    return { release, gone };
  };
}
