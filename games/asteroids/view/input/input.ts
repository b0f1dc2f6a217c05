import { Gamepads } from "./gamepad.ts";
import { Keyboard } from "./keyboard.ts";
import { Touch } from "./touch.ts";

/** Every device at once. */
export class Input {
  readonly touch: Touch;
  readonly #keyboard: Keyboard;
  readonly #gamepads: Gamepads;

  constructor(pause: () => void, signal: AbortSignal) {
    this.touch = new Touch(signal);
    this.#keyboard = new Keyboard(signal);
    this.#gamepads = new Gamepads(pause);
    // A key that is let go in another window is never reported.
    addEventListener("blur", () => this.#release(), { signal });
  }

  read(heading: number): number {
    return this.#keyboard.read() | this.touch.read(heading) | this.#gamepads.read(heading);
  }

  /** What was tapped during a pause was not meant for the ship. */
  forgetTaps(): void {
    for (const device of [this.#keyboard, this.touch, this.#gamepads]) device.forgetTaps();
  }

  #release(): void {
    this.#keyboard.release();
    this.touch.release();
    this.#gamepads.forgetTaps();
  }
}
