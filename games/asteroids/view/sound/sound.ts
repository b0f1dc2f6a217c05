import { Synth } from "../../../shared/synth.ts";
import { FIELD, type Scene } from "../scene.ts";
import { notesFor } from "./cues.ts";

/** A nova, or a fast replay, would otherwise stack dozens of copies of one sound. */
const LEAST_SECONDS_BETWEEN_REPEATS = 0.04;

export class Sound {
  #synth: Synth | undefined;
  #muted = false;
  #engineRunning = false;
  readonly #lastPlayed = new Map<string, number>();

  constructor(signal: AbortSignal) {
    // Some browsers start audio only from within a gesture.
    const wake = () => void this.#synth?.context.resume();
    for (const gesture of ["keydown", "pointerup"]) addEventListener(gesture, wake, { signal });
  }

  stepped({ events }: Scene, thrusting: boolean): void {
    if (this.#muted || typeof AudioContext === "undefined") return;
    this.#synth ??= new Synth();
    const { state, currentTime } = this.#synth.context;
    if (state !== "running") return;

    this.#setEngine(thrusting);
    for (const event of events) {
      const last = this.#lastPlayed.get(event.happening) ?? Number.NEGATIVE_INFINITY;
      if (currentTime - last < LEAST_SECONDS_BETWEEN_REPEATS) continue;
      this.#lastPlayed.set(event.happening, currentTime);
      for (const note of notesFor(event)) this.#synth.play(note, event.x / FIELD);
    }
  }

  stopEngine(): void {
    this.#setEngine(false);
  }

  setMuted(muted: boolean): void {
    this.#muted = muted;
    this.#synth?.setMuted(muted);
    this.stopEngine();
  }

  dispose(): void {
    void this.#synth?.context.close();
  }

  #setEngine(running: boolean): void {
    if (running !== this.#engineRunning) this.#synth?.setEngine(running);
    this.#engineRunning = running;
  }
}
