import type { Keyring } from "../api/identity.ts";
import { inTurn } from "../waiting.ts";
import { StorageError, StorageNewerError } from "./errors.ts";

/** The first word of the value. The tokens follow it. */
const FORMAT = 1;

/** Somewhere to keep a string, such as a portal's save data. It has the shape of `localStorage`. */
export interface PlayerStorage {
  /** What was last set under `key`, if anything. */
  getItem(key: string): string | null | undefined | Promise<string | null | undefined>;
  /** The value is a secret: whoever has it is the player. */
  setItem(key: string, value: string): unknown;
}

/** A keyring in storage that the game lends. It is read once, since that may be slow. */
export function lentKeyring(storage: PlayerStorage, server: string): Keyring {
  const key = `reprise ${server}`;
  const turn = inTurn();
  let known: string[] | undefined;

  async function read(): Promise<string[]> {
    known ??= tokensIn(await asked(async () => (await storage.getItem(key))?.match(/[!-~]+/g)));
    return known;
  }

  return {
    tokens: () => turn(read),
    change: (change) =>
      turn(async () => {
        const tokens = change(await read());
        await asked(async () => storage.setItem(key, [FORMAT, ...tokens].join(" ")));
        known = tokens;
        return tokens;
      }),
    alone: inTurn(),
  };
}

function tokensIn(words: string[] | null | undefined): string[] {
  const [format, ...tokens] = words ?? [];
  if (Number(format) > FORMAT) {
    throw new StorageNewerError(
      "the given playerStorage was written by a newer release of Reprise",
    );
  }
  return tokens;
}

function asked<T>(call: () => Promise<T>): Promise<T> {
  return call().catch((cause) => {
    const why = cause instanceof Error ? cause.message : String(cause);
    throw new StorageError(`the given playerStorage failed: ${why}`, { cause });
  });
}
