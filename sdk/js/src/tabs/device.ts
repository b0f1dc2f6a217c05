import type { Keyring } from "../api/identity.ts";
import { indexedDatabase } from "../storage/indexed-db.ts";
import { lentKeyring, type PlayerStorage } from "../storage/lent.ts";
import { memoryDatabase } from "../storage/memory.ts";
import { layout, type Store, type Tables } from "../storage/tables.ts";
import { ignore, SECOND } from "../waiting.ts";
import { type Acquire, localLocks, webLocks } from "./locks.ts";

/** A tab that is signing up and takes longer may be frozen. */
const SIGN_UP_PATIENCE_MS = 5 * SECOND;

/** What a page shares with the other tabs that use the same server, if it can share anything. */
export interface Device {
  /** Whether the store outlives the page. */
  keeps: boolean;
  /** Whether the keyring does. */
  keepsPlayer: boolean;
  store: Store;
  keyring: Keyring;
  acquire: Acquire;
  channel?: BroadcastChannel;
  close(): void;
}

/** Runs need an owner, and so Web Locks. The player is kept wherever there is IndexedDB. */
export async function openDevice(server: string, lent?: PlayerStorage): Promise<Device> {
  const stored = layout(server);
  const disk = await indexedDatabase(stored);
  const locks = disk && (await workingLocks());
  const store = disk && locks ? disk : memoryDatabase<Tables>();
  const acquire = locks ? webLocks(locks, stored.name) : localLocks();
  const channel = locks && new BroadcastChannel(stored.name);
  return {
    keeps: store === disk,
    keepsPlayer: Boolean(disk ?? lent),
    store,
    keyring: !disk && lent ? lentKeyring(lent, server) : keyringIn(disk ?? store, acquire),
    acquire,
    channel,
    close() {
      channel?.close();
      disk?.close();
    },
  };
}

/** Where site data is blocked, they are there and refuse every call. */
async function workingLocks(): Promise<LockManager | undefined> {
  const locks = globalThis.navigator?.locks;
  return (await locks?.query().catch(ignore)) && locks;
}

export function keyringIn(store: Store, acquire: Acquire): Keyring {
  return {
    tokens: async () => (await store.read((stored) => stored.get("player", "tokens"))) ?? [],
    change: (change) =>
      store.write(async (stored) => {
        const tokens = change((await stored.get("player", "tokens")) ?? []);
        stored.put("player", "tokens", tokens);
        return tokens;
      }),
    async alone(work) {
      const signal = AbortSignal.timeout(SIGN_UP_PATIENCE_MS);
      const lock = await acquire("sign-up", { signal }).catch(ignore);
      return work().finally(lock?.release);
    },
  };
}
