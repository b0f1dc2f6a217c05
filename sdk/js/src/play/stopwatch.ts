import type { Pause, Timeline } from "../api/types.ts";

/** A frame that is this late was not merely slow. */
const MIN_PAUSE_MS = 500;
/** The most pauses that the server takes in a timeline. */
export const MAX_PAUSES = 256;
/** The most frame timings that the server takes in a timeline. */
export const MAX_LAPS = 64;

/** Times a run's frames and notices its pauses, whatever caused them. */
export class Stopwatch {
  readonly #frameMs: number;
  readonly #pauses: Pause[] = [];
  #laps: number[] = [];
  #lapFrames: number;
  #lapMs = 0;
  #frames = 0;
  #lastFrameAt: number | undefined;
  #now = 0;

  constructor(tickRate: number) {
    this.#frameMs = 1_000 / tickRate;
    this.#lapFrames = tickRate;
  }

  /** Call it while play is paused too, since the run may end there. */
  tick(now: number): void {
    this.#now = now;
    this.#lastFrameAt ??= now;
  }

  frame(): void {
    const pauses = this.#pauseUntilNow();
    this.#pauses.push(...pauses);
    this.#lapMs += this.#sinceLastFrame() - (pauses[0]?.millis ?? 0);
    this.#lastFrameAt = this.#now;
    if (++this.#frames % this.#lapFrames === 0) this.#endLap();
  }

  /** As it is if the run ends now. */
  timeline(): Timeline {
    return {
      pauses: [...this.#pauses, ...this.#pauseUntilNow()],
      timings: { lap_frames: this.#lapFrames, millis: this.#laps.map(Math.round) },
    };
  }

  #sinceLastFrame(): number {
    return Math.max(this.#now - (this.#lastFrameAt ?? this.#now), 0);
  }

  #pauseUntilNow(): Pause[] {
    const millis = Math.round(this.#sinceLastFrame() - this.#frameMs);
    const isPause = millis >= MIN_PAUSE_MS && this.#pauses.length < MAX_PAUSES;
    return isPause ? [{ after: this.#frames, millis }] : [];
  }

  #endLap(): void {
    const laps = this.#laps;
    laps.push(this.#lapMs);
    this.#lapMs = 0;
    if (laps.length < MAX_LAPS) return;
    this.#laps = laps.flatMap((ms, at) => (at % 2 ? [] : [ms + (laps[at + 1] ?? 0)]));
    this.#lapFrames *= 2;
  }
}
