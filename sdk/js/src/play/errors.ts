/** A run that cannot be played. The server would refuse it with the same `code`. */
export class ReplayError extends Error {
  override readonly name = "ReplayError";

  constructor(
    /** Stable, where the message is not. */
    readonly code: "invalid_input" | "invalid_encoding" | "trapped" | "frames_after_end",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
