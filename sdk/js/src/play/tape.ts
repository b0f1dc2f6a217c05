import { base64 } from "@scure/base";
import { ReplayError } from "./errors.ts";

/** A run's inputs: `inputBits` a frame, least significant bit first. */
export class Tape {
  readonly #bytes: Uint8Array;

  private constructor(
    /** The width of one input. */
    readonly inputBits: number,
    /** How many inputs it holds. */
    readonly frames: number,
    bytes: Uint8Array,
  ) {
    this.#bytes = bytes;
  }

  /** Accepts what the server accepts: the one canonical spelling of exactly `frames` frames. */
  static decode(text: string, frames: number, inputBits: number): Tape {
    checkLength(text, frames, inputBits);
    const bytes = decodeBase64(text);
    const usedBits = (frames * inputBits) % 8;
    if (usedBits > 0 && (bytes.at(-1) ?? 0) >> usedBits !== 0) {
      throw new ReplayError("invalid_encoding", "the tape's unused bits are not zero");
    }
    return new Tape(inputBits, frames, bytes);
  }

  /** The input of a frame, counted from 0. */
  input(frame: number): bigint {
    if (!(frame >= 0 && frame < this.frames)) {
      throw new RangeError(`a tape of ${this.frames} frames has no frame ${frame}`);
    }
    const firstBit = frame * this.inputBits;
    let window = 0n;
    for (let index = (firstBit + this.inputBits - 1) >> 3; index >= firstBit >> 3; index--) {
      window = (window << 8n) | BigInt(this.#bytes[index] ?? 0);
    }
    return BigInt.asUintN(this.inputBits, window >> BigInt(firstBit % 8));
  }
}

/** Packs inputs into a tape, as they are played. */
export class TapeWriter {
  #bytes = new Uint8Array(1024);
  #frames = 0;

  constructor(
    /** The width of one input. */
    readonly inputBits: number,
  ) {}

  /** How many inputs it holds. */
  get frames(): number {
    return this.#frames;
  }

  /** Adds a frame. An input that is too wide is a `RangeError`. */
  push(input: bigint): void {
    if (input !== BigInt.asUintN(this.inputBits, input)) {
      throw new RangeError(`the input ${input} does not fit in ${this.inputBits} bits`);
    }
    const firstBit = this.#frames * this.inputBits;
    this.#frames += 1;
    if (byteLength(this.#frames, this.inputBits) > this.#bytes.length) this.#grow();
    let rest = input << BigInt(firstBit % 8);
    for (let index = firstBit >> 3; rest > 0n; index++, rest >>= 8n) {
      this.#bytes[index] = (this.#bytes[index] ?? 0) | Number(rest & 0xffn);
    }
  }

  /** The tape so far, in base64. */
  encode(): string {
    return base64.encode(this.#bytes.subarray(0, byteLength(this.#frames, this.inputBits)));
  }

  #grow(): void {
    const larger = new Uint8Array(this.#bytes.length * 2);
    larger.set(this.#bytes);
    this.#bytes = larger;
  }
}

function byteLength(frames: number, inputBits: number): number {
  return Math.ceil((frames * inputBits) / 8);
}

function checkLength(text: string, frames: number, inputBits: number): void {
  if (!Number.isSafeInteger(frames) || frames < 0) {
    throw new ReplayError("invalid_input", `${frames} is not a number of frames`);
  }
  const bytes = byteLength(frames, inputBits);
  const length = Math.ceil(bytes / 3) * 4;
  const padding = "=".repeat((3 - (bytes % 3)) % 3);
  if (text.length !== length || !text.endsWith(padding) || text.endsWith(`=${padding}`)) {
    const need = `${length} characters of base64, ${padding.length} of them padding`;
    throw new ReplayError("invalid_input", `a tape of ${frames} frames is ${need}`);
  }
}

function decodeBase64(text: string): Uint8Array {
  try {
    return base64.decode(text);
  } catch (cause) {
    throw new ReplayError("invalid_encoding", "the tape is not canonical base64", { cause });
  }
}
