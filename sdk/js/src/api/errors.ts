import type { ProblemCode } from "./types.ts";

/** With every 422, the contract's last words on a run. Any other code may heal. */
const FINAL: ProblemCode[] = [
  "ticket_not_found",
  "not_your_ticket",
  "too_large",
  "invalid_input",
  "invalid_encoding",
  "hash_mismatch",
  "ticket_spent",
  "ticket_expired",
];

/** The server's own refusal. `message` is the problem's detail. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  /** The HTTP status. */
  readonly status: number;
  /** Stable, such as `busy` or `ticket_expired`. */
  readonly code: ProblemCode;

  constructor(
    { status, code, detail }: { status: number; code: ProblemCode; detail: string },
    /** How long the server asked to be left alone. */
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
    return this.status === 422 || FINAL.includes(this.code);
  }
}

/** No answer, or one that is not the server's: a proxy's error page, a captive portal. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
  /** In the place of an `ApiError`'s code. */
  readonly code = "connection_lost";
  /** It is always worth trying again. */
  readonly transient = true;
  /** How long whatever answered asked to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number }) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** All that a call to the server fails with. */
export type RequestError = ApiError | ConnectionError;
