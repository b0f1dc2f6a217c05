import { FIRE, LEFT, RIGHT, THRUST } from "./controls.ts";

/** By position, so that W, A and D are in the same place on every layout. */
const KEYS: Record<string, number> = {
  ArrowLeft: LEFT,
  KeyA: LEFT,
  ArrowRight: RIGHT,
  KeyD: RIGHT,
  ArrowUp: THRUST,
  KeyW: THRUST,
  Space: FIRE,
};

export class Keyboard {
  readonly #held = new Set<string>();
  /** Pressed since the last frame, so that a tap shorter than a frame still counts. */
  #tapped = 0;

  constructor(signal: AbortSignal) {
    addEventListener("keydown", (event) => this.#press(event), { signal });
    addEventListener("keyup", (event) => this.#held.delete(event.code), { signal });
  }

  read(): number {
    let controls = this.#tapped;
    for (const code of this.#held) controls |= KEYS[code] ?? 0;
    this.forgetTaps();
    return controls;
  }

  forgetTaps(): void {
    this.#tapped = 0;
  }

  release(): void {
    this.#held.clear();
    this.forgetTaps();
  }

  #press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const control = KEYS[event.code];
    if (control || event.code === "ArrowDown") event.preventDefault();
    if (!control) return;
    this.#held.add(event.code);
    this.#tapped |= control;
  }
}
