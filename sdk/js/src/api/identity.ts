import type { Store } from "../store.ts";
import * as answers from "./answers.ts";
import { ApiError } from "./errors.ts";
import type { Http } from "./http.ts";

const TOKEN_KEY = "reprise.token";

/** The player's token: made when first needed, and again when the server has forgotten it. */
export class Identity {
  readonly #http: Http;
  readonly #store: Store;
  #signingUp: Promise<string> | undefined;

  constructor(http: Http, store: Store) {
    this.#http = http;
    this.#store = store;
  }

  get token(): string | undefined {
    return this.#store.get(TOKEN_KEY);
  }

  async asPlayer<T>(call: (token: string) => Promise<T>): Promise<T> {
    const token = this.token ?? (await this.#replace(undefined));
    try {
      return await call(token);
    } catch (error) {
      if (!isUnauthenticated(error)) throw error;
      return call(await this.#replace(token));
    }
  }

  async #replace(stale: string | undefined): Promise<string> {
    this.#signingUp ??= this.#signUp(stale).finally(() => {
      this.#signingUp = undefined;
    });
    return this.#signingUp;
  }

  async #signUp(stale: string | undefined): Promise<string> {
    const call = { method: "POST", path: "/v1/players", body: {} } as const;
    const { token } = await this.#http.json(call, answers.newPlayer);
    // Another tab may have signed up meanwhile, and may already hold a ticket.
    const stored = this.token;
    if (stored !== undefined && stored !== stale) return stored;
    this.#store.set(TOKEN_KEY, token);
    return token;
  }
}

export function isUnauthenticated(error: unknown): boolean {
  return error instanceof ApiError && error.code === "unauthenticated";
}
