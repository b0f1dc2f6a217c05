import { ApiError, ConnectionError, parseJson } from "@reprise/sdk";
import * as v from "valibot";

const TOKEN_KEY = "reprise.operator";
const PATIENCE_MS = 30_000;

export type Query = Record<string, string | undefined>;

/** A path with its interpolated parts escaped, so that no id can name another route. */
export function path(literals: TemplateStringsArray, ...parts: string[]): string {
  return String.raw(literals, ...parts.map(encodeURIComponent));
}

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** The operator's calls. The token is kept for as long as the tab. */
export class Operator {
  /** Called when the server does not know the token. */
  onRefused?: () => void;

  constructor(readonly token: string) {}

  static remembered(): Operator | undefined {
    const token = sessionStorage.getItem(TOKEN_KEY);
    return token ? new Operator(token) : undefined;
  }

  static remember(operator: Operator | undefined): void {
    if (operator) sessionStorage.setItem(TOKEN_KEY, operator.token);
    else sessionStorage.removeItem(TOKEN_KEY);
  }

  /** For an answer that has none of a game's numbers. */
  async get<T>(path: string): Promise<T> {
    return JSON.parse(await (await this.#call(path)).text());
  }

  /** A game's numbers use all 64 bits, so every integer comes to `shape` as a `bigint`. */
  async read<T>(path: string, shape: v.GenericSchema<unknown, T>): Promise<T> {
    return v.parse(shape, parseJson(await (await this.#call(path)).text()));
  }

  /** It may take as long as it needs. */
  download(path: string): Promise<Blob> {
    return this.#call(path, { signal: null });
  }

  async post(path: string, body: object): Promise<void> {
    await this.#call(path, { method: "POST", body: JSON.stringify(body) });
  }

  async #call(path: string, init: RequestInit = {}): Promise<Blob> {
    const headers = { authorization: `Bearer ${encodeURIComponent(this.token)}` };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    let refusal: ApiError;
    try {
      const response = await fetch(path, { headers, signal, cache: "no-store", ...init });
      if (response.ok) return await response.blob();
      refusal = new ApiError(await response.json());
    } catch (cause) {
      throw new ConnectionError("the server could not be reached", { cause });
    }
    if (refusal.status === 401) this.onRefused?.();
    throw refusal;
  }
}
