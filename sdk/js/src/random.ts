import { hex } from "@scure/base";

/** The most that one call of `getRandomValues` fills. */
const DRAW_BYTES = 65_536;

export function randomBytes(length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let at = 0; at < length; at += DRAW_BYTES) {
    crypto.getRandomValues(bytes.subarray(at, at + DRAW_BYTES));
  }
  return bytes;
}

/** `crypto.randomUUID` is missing at a plain-http address. */
export function randomId(): string {
  return hex.encode(randomBytes(16));
}
