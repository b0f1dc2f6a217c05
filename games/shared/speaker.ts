import { type Note, Synth } from "./synth.ts";

/** A synthesiser that starts with its first sound, and that can be muted. */
export class Speaker {
  #synth: Synth | undefined;
  #muted = false;
  #engineRunning = false;

  constructor(signal: AbortSignal) {
    // Some browsers start audio only from within a gesture.
    const wake = () => void this.#synth?.context.resume();
    for (const gesture of ["keydown", "pointerup"]) addEventListener(gesture, wake, { signal });
    signal.addEventListener("abort", () => void this.#synth?.context.close());
  }

  play(note: Note): void {
    this.#audible()?.play(note, 0);
  }

  setEngine(running: boolean): void {
    if (running === this.#engineRunning) return;
    const synth = running ? this.#audible() : this.#synth;
    synth?.setEngine(running);
    this.#engineRunning = running && synth !== undefined;
  }

  setMuted(muted: boolean): void {
    this.#muted = muted;
    this.#synth?.setMuted(muted);
  }

  #audible(): Synth | undefined {
    if (this.#muted || typeof AudioContext === "undefined") return undefined;
    this.#synth ??= new Synth();
    return this.#synth.context.state === "running" ? this.#synth : undefined;
  }
}
