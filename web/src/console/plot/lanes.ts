// A tape's bits, cut into the columns of a plot.

/** As on the server, which flags a press that comes sooner after the last. */
const QUICK_PERIOD_SECONDS = 0.067;

export interface Span {
  from: number;
  frames: number;
}

export interface Column {
  /** The share of its frames in which the bit was set. */
  held: number;
  /** Whether a third or more of its presses came too soon after the one before. */
  quick: boolean;
}

/** The SDK's `Tape` makes a `bigint` of each frame, which is too slow for millions of them. */
export class Bits {
  readonly #bytes: Uint8Array;

  constructor(
    tape: string,
    readonly frames: number,
    readonly width: number,
  ) {
    const text = atob(tape);
    this.#bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  }

  /** 0 before the start and past the end. */
  at(frame: number, bit: number): number {
    const index = frame * this.width + bit;
    return ((this.#bytes[index >> 3] ?? 0) >> (index & 7)) & 1;
  }

  isUsed(bit: number): boolean {
    for (let frame = 0; frame < this.frames; frame++) if (this.at(frame, bit)) return true;
    return false;
  }
}

/** Without a tick rate, no press is too quick. */
export function lane(bits: Bits, bit: number, span: Span, count: number, tickRate = 0): Column[] {
  const quickFrames = QUICK_PERIOD_SECONDS * tickRate;
  let [pressedAt, isQuick] = [Number.NEGATIVE_INFINITY, false];
  return columns(span, count, (from, until) => {
    let [held, presses, quickPresses] = [0, 0, 0];
    for (let frame = from; frame < until; frame++) {
      if (!bits.at(frame, bit)) continue;
      held += 1;
      if (bits.at(frame - 1, bit)) continue;
      [pressedAt, isQuick] = [frame, frame - pressedAt < quickFrames];
      presses += 1;
      quickPresses += Number(isQuick);
    }
    return {
      held: held / (until - from),
      quick: presses > 0 ? 3 * quickPresses >= presses : isQuick,
    };
  });
}

/** Where two tapes have different inputs, or only one has any. */
export function differences(one: Bits, other: Bits, span: Span, count: number): Column[] {
  const differs = (frame: number) => {
    if (frame < one.frames !== frame < other.frames) return true;
    for (let bit = 0; bit < one.width; bit++) {
      if (one.at(frame, bit) !== other.at(frame, bit)) return true;
    }
    return false;
  };
  return columns(span, count, (from, until) => {
    let different = 0;
    for (let frame = from; frame < until; frame++) different += Number(differs(frame));
    return { held: different / (until - from), quick: false };
  });
}

/** At most `count`, and never less than a frame wide. */
function columns(span: Span, count: number, read: (from: number, until: number) => Column) {
  const length = Math.min(count, span.frames);
  const edge = (at: number) => span.from + Math.floor((at * span.frames) / length);
  return Array.from({ length }, (_, at) => read(edge(at), edge(at + 1)));
}
