/** Where the SDK keeps the player's token and the runs that await a verdict. */
export interface Store {
  get(key: string): string | undefined;
  /** Returns whether the value will outlive this page or process. */
  set(key: string, value: string): boolean;
  delete(key: string): void;
  keys(): string[];
}

export function memoryStore(): Store {
  const values = new Map<string, string>();
  return {
    get: (key) => values.get(key),
    set(key, value) {
      values.set(key, value);
      return false;
    },
    delete: (key) => void values.delete(key),
    keys: () => [...values.keys()],
  };
}

/** `localStorage`, and memory for whatever a full or forbidden `localStorage` will not take. */
export function browserStore(): Store {
  const overflow = memoryStore();
  return {
    get: (key) => overflow.get(key) ?? attempt(() => localStorage.getItem(key)) ?? undefined,
    set(key, value) {
      try {
        localStorage.setItem(key, value);
        overflow.delete(key);
        return true;
      } catch {
        return overflow.set(key, value);
      }
    },
    delete(key) {
      overflow.delete(key);
      attempt(() => localStorage.removeItem(key));
    },
    keys: () => [
      ...new Set([...overflow.keys(), ...(attempt(() => Object.keys(localStorage)) ?? [])]),
    ],
  };
}

function attempt<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
