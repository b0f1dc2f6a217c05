import type { ProblemCode } from "./types.ts";

/** A ticket ages, and a server may get back the database that knows its player. */
const MAY_HEAL: ProblemCode[] = ["too_fast", "unauthenticated", "not_your_ticket"];

/** The server's own refusal. `message` is the problem's detail. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  /** Stable, such as `busy` or `ticket_expired`. */
  readonly code: ProblemCode;

  constructor(
    { status, code, detail }: { status: number; code: ProblemCode; detail: string },
    readonly retryAfterMs?: number,
  ) {
    super(detail);
    this.status = status;
    this.code = code;
  }

  /** Worth trying again within seconds. */
  get transient(): boolean {
    return this.status === 503 || this.status === 429 || this.status === 408;
  }

  /** Sending the same run again can never help. */
  get final(): boolean {
    return !this.transient && this.status < 500 && !MAY_HEAL.includes(this.code);
  }
}

/** No answer, or one that is not the server's: a proxy's error page, a captive portal. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
  readonly code = "connection_lost";
  readonly transient = true;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number }) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs;
  }
}

export type RequestError = ApiError | ConnectionError;
