import * as v from "valibot";
import { problem } from "./answers.ts";
import { retryAfterMs } from "./backoff.ts";
import { ApiError, ConnectionError } from "./errors.ts";
import { parseJson, stringifyJson } from "./json.ts";

/** A long tape gets the time that it needs on a 128 kbit/s uplink. */
const SLOWEST_UPLOAD_BYTES_PER_MS = 16;
/** A module is megabytes where every other answer is kilobytes. */
const DOWNLOAD_PATIENCE = 6;
/** How often the server writes to a stream that has no news. */
const KEEP_ALIVE_MS = 15_000;
/** Far more than an event's name takes. */
const MAX_EVENT_LINE = 256;

export interface HttpOptions {
  url: string;
  fetch: typeof fetch;
  timeoutMs: number;
  now(): number;
}

export interface Call {
  method?: "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  token?: string;
  /** Sent as JSON, unless it is bytes. */
  body?: object;
  mediaType?: string;
}

interface Answer {
  response: Response;
  bytes: ArrayBuffer;
}

/** A path with its interpolated parts escaped, so that no id can name another route. */
export function path(literals: TemplateStringsArray, ...parts: string[]): string {
  return String.raw(literals, ...parts.map(encodeURIComponent));
}

/** One attempt at one call. Fails with an `ApiError` or a `ConnectionError`, and nothing else. */
export class Http {
  readonly #options: HttpOptions;

  constructor(options: HttpOptions) {
    this.#options = options;
  }

  #url(path: string): string {
    return this.#options.url.replace(/\/+$/, "") + path;
  }

  async json<T>(call: Call, shape: v.GenericSchema<unknown, T>): Promise<T> {
    const answer = await this.#exchange(call, this.#options.timeoutMs);
    const value = answer.response.ok ? read(answer, shape) : undefined;
    if (value === undefined) throw this.#failure(answer);
    return value;
  }

  /** For a call whose answer is 204. */
  async done(call: Call): Promise<void> {
    const answer = await this.#exchange(call, this.#options.timeoutMs);
    if (answer.response.status !== 204) throw this.#failure(answer);
  }

  /** A captive portal answers 200 to anything, with a page. */
  async bytes(path: string, token?: string): Promise<ArrayBuffer> {
    const answer = await this.#exchange(
      { path, token },
      this.#options.timeoutMs * DOWNLOAD_PATIENCE,
    );
    const { ok, headers } = answer.response;
    if (!ok || headers.get("content-type")?.startsWith("text/html")) throw this.#failure(answer);
    return answer.bytes;
  }

  /** For a caller that judges the answer itself. */
  async status(call: Call): Promise<{ status: number; retryAfterMs?: number }> {
    const { status, headers } = (await this.#exchange(call, this.#options.timeoutMs)).response;
    return { status, retryAfterMs: retryAfterMs(headers, this.#options.now()) };
  }

  /** The name of each server-sent event as it comes. It fails if the stream goes silent. */
  async *events(path: string, until: AbortSignal): AsyncGenerator<string> {
    const { fetch, timeoutMs } = this.#options;
    const ending = new AbortController();
    const { signal } = ending;
    until.addEventListener("abort", () => ending.abort(), { signal });
    const promptly = async <T>(step: Promise<T>): Promise<T> => {
      const timer = setTimeout(() => ending.abort(), KEEP_ALIVE_MS + timeoutMs);
      try {
        return await step;
      } catch (cause) {
        throw new ConnectionError("the server could not be reached", { cause });
      } finally {
        clearTimeout(timer);
      }
    };

    try {
      // With a cache, a browser holds a second tab's request back until the first one's has ended.
      const response = await promptly(fetch(this.#url(path), { signal, cache: "no-store" }));
      const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
      if (!(response.ok && isStream && response.body)) {
        throw this.#failure({ response, bytes: await promptly(response.arrayBuffer()) });
      }
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = ""; ; ) {
        const { done, value } = await promptly(reader.read());
        if (done) return;
        const lines = (rest + value).split(/[\r\n]/);
        rest = lines.pop()?.slice(0, MAX_EVENT_LINE) ?? "";
        for (const line of lines) if (line.startsWith("event:")) yield line.slice(6).trim();
      }
    } finally {
      ending.abort();
    }
  }

  async #exchange(call: Call, timeoutMs: number): Promise<Answer> {
    const { method, path, token, mediaType = "application/json" } = call;
    const { fetch } = this.#options;
    const body = encoded(call.body);
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": mediaType }),
    };
    const uploadMs = Math.floor((body?.length ?? 0) / SLOWEST_UPLOAD_BYTES_PER_MS);
    const signal = AbortSignal.timeout(timeoutMs + uploadMs);
    // What is sent goes to the server or to nobody, wherever a captive portal points.
    const redirect = body ? "error" : "follow";
    try {
      const response = await fetch(this.#url(path), { method, headers, body, signal, redirect });
      return { response, bytes: await response.arrayBuffer() };
    } catch (cause) {
      const what = signal.aborted ? "did not answer in time" : "could not be reached";
      throw new ConnectionError(`the server ${what}`, { cause });
    }
  }

  #failure(answer: Answer): ApiError | ConnectionError {
    const { ok, status, headers } = answer.response;
    const after = retryAfterMs(headers, this.#options.now());
    const isProblem = !ok && headers.get("content-type")?.startsWith("application/problem+json");
    const refusal = isProblem ? read(answer, problem) : undefined;
    if (refusal) return new ApiError({ ...refusal, status }, after);
    const message = `the answer (HTTP ${status}) did not come from a Reprise server`;
    return new ConnectionError(message, { retryAfterMs: after });
  }
}

function encoded(body: object | undefined): string | Uint8Array<ArrayBuffer> | undefined {
  return body instanceof Uint8Array ? new Uint8Array(body) : body && stringifyJson(body);
}

function read<T>({ bytes }: Answer, shape: v.GenericSchema<unknown, T>): T | undefined {
  try {
    return v.parse(shape, parseJson(new TextDecoder().decode(bytes)));
  } catch {
    return undefined;
  }
}
