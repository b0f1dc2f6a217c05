import { inTurn } from "../waiting.ts";
import * as answers from "./answers.ts";
import { ApiError } from "./errors.ts";
import type { Http } from "./http.ts";
import type { ProblemCode } from "./types.ts";

/** Where a device keeps its tokens: the player's, and then those that it replaced. */
export interface Keyring {
  /** The player's comes first. A new device has none. */
  tokens(): Promise<string[]>;
  /** Replaces them in one atomic step, and gives the result. */
  change(change: (tokens: string[]) => string[]): Promise<string[]>;
  /** Runs `work` while no other user of the keyring does, as far as that can be waited for. */
  alone<T>(work: () => Promise<T>): Promise<T>;
}

export function memoryKeyring(initial: string[] = []): Keyring {
  let tokens = initial;
  return {
    tokens: async () => tokens,
    async change(change) {
      tokens = change(tokens);
      return tokens;
    },
    alone: inTurn(),
  };
}

type Call<T> = (token: string) => Promise<T>;

/**
 * The player's token: made when first needed, and again when the server has forgotten it. Only signing
 * out drops one, since a server that was started on the wrong database may get its own back.
 */
export class Identity {
  readonly #http: Http;
  readonly #keyring: Keyring;

  constructor(http: Http, keyring: Keyring) {
    this.#http = http;
    this.#keyring = keyring;
  }

  async token(): Promise<string | undefined> {
    return (await this.#keyring.tokens())[0];
  }

  tokens(): Promise<string[]> {
    return this.#keyring.tokens();
  }

  /** Makes its holder this device's player. */
  async lead(token: string): Promise<void> {
    await this.#keyring.change((all) => ledBy(token, all));
  }

  async forget(token: string | undefined): Promise<void> {
    await this.#keyring.change((all) => all.filter((other) => other !== token));
  }

  /** Calls with `token` or, if that was revoked, with the one that its player signed in again for. */
  async asHolderOf<T>(token: string | undefined, call: (token?: string) => Promise<T>): Promise<T> {
    try {
      return await call(token);
    } catch (revoked) {
      if (!isOneOf(revoked, "unauthenticated")) throw revoked;
      for (const other of (await this.tokens()).filter((other) => other !== token)) {
        try {
          return await call(other);
        } catch (error) {
          if (!isOneOf(error, "unauthenticated", "not_your_ticket", "ticket_not_found"))
            throw error;
        }
      }
      throw revoked;
    }
  }

  /** Calls with the latest of this device's tokens that the server knows, if there is one. */
  async asKnownPlayer<T>(call: Call<T>): Promise<T | undefined> {
    return this.#withFirstKnown(await this.#keyring.tokens(), call);
  }

  async asPlayer<T>(call: Call<T>): Promise<T> {
    const tokens = await this.#keyring.tokens();
    const answer = await this.#withFirstKnown(tokens, call);
    return answer ?? call(await this.#keyring.alone(() => this.#replace(tokens[0])));
  }

  async #withFirstKnown<T>(tokens: string[], call: Call<T>): Promise<T | undefined> {
    for (const token of tokens) {
      try {
        const answer = await call(token);
        if (token !== tokens[0]) await this.lead(token);
        return answer;
      } catch (error) {
        if (!isOneOf(error, "unauthenticated")) throw error;
      }
    }
    return undefined;
  }

  /** Another tab may sign up before or during this, and may already hold a ticket. It wins. */
  async #replace(stale: string | undefined): Promise<string> {
    const current = await this.token();
    if (current !== undefined && current !== stale) return current;
    const call = { method: "POST", path: "/v1/players", body: {} } as const;
    const { token } = await this.#http.json(call, answers.newPlayer);
    const [winner = token] = await this.#keyring.change((all) =>
      all[0] === current ? ledBy(token, all) : all,
    );
    return winner;
  }
}

function isOneOf(error: unknown, ...codes: ProblemCode[]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}

function ledBy(token: string, tokens: string[]): string[] {
  return [token, ...tokens.filter((other) => other !== token)];
}
