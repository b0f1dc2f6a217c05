import type { Store } from "../store.ts";
import * as answers from "./answers.ts";
import { ApiError } from "./errors.ts";
import type { Http } from "./http.ts";

const TOKEN_KEY = "reprise.token";
const FORMER_TOKENS_KEY = "reprise.former-tokens";

type Call<T> = (token: string) => Promise<T>;

/**
 * The player's token: made when first needed, and again when the server has forgotten it. None is
 * ever thrown away, since a server that was started on the wrong database may get its own back.
 */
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

  /** Calls with the latest of this device's tokens that the server knows, if there is one. */
  async asKnownPlayer<T>(call: Call<T>): Promise<T | undefined> {
    const current = this.token;
    for (const token of this.#tokens()) {
      try {
        const answer = await call(token);
        if (token !== current) this.#adopt(token);
        return answer;
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "unauthenticated")) throw error;
      }
    }
    return undefined;
  }

  async asPlayer<T>(call: Call<T>): Promise<T> {
    const stale = this.token;
    return (await this.asKnownPlayer(call)) ?? call(await this.#replace(stale));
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
    this.#adopt(token);
    return token;
  }

  #tokens(): string[] {
    const former = this.#store.get(FORMER_TOKENS_KEY)?.split(" ") ?? [];
    return [this.token, ...former].filter((token) => token !== undefined);
  }

  #adopt(token: string): void {
    const former = this.#tokens().filter((other) => other !== token);
    if (former.length > 0) this.#store.set(FORMER_TOKENS_KEY, former.join(" "));
    this.#store.set(TOKEN_KEY, token);
  }
}
