/** A longer gap is a hidden tab or a stall. Catching up on it would play the game blind. */
const LONGEST_GAP_MS = 250;

/** Turns display frames, at any refresh rate, into game frames at a fixed one. */
export class FixedStepClock {
  #lastTick: number | undefined;
  #framesOwed = 0;

  constructor(
    /** Frames a second. It may be changed at any time. */
    public rate: number,
  ) {}

  /** How many frames to play, now that it is `now` milliseconds. */
  advance(now: number): number {
    const gap = Math.max(now - (this.#lastTick ?? now), 0);
    this.#lastTick = now;
    if (gap > LONGEST_GAP_MS) return 1;
    this.#framesOwed += (gap * this.rate) / 1_000;
    // Rounding down would make a display of the game's own rate stutter at the least jitter.
    const due = Math.floor(this.#framesOwed + 0.5);
    this.#framesOwed -= due;
    return due;
  }

  /** The time until the next `advance` does not count. */
  stop(): void {
    this.#lastTick = undefined;
  }
}
