import { connectedGamepads } from "../../../shared/gamepads.ts";
import { FIRE, LEFT, RIGHT, steer, THRUST } from "./controls.ts";

/** Indexes in the standard mapping. */
const BUTTONS = { a: 0, b: 1, leftTrigger: 6, rightTrigger: 7, up: 12, left: 14, right: 15 };
const START = 9;

const BINDINGS = [
  [BUTTONS.a, FIRE],
  [BUTTONS.rightTrigger, FIRE],
  [BUTTONS.b, THRUST],
  [BUTTONS.leftTrigger, THRUST],
  [BUTTONS.up, THRUST],
  [BUTTONS.left, LEFT],
  [BUTTONS.right, RIGHT],
] as const;

export class Gamepads {
  readonly #pause: () => void;
  /** True at first, since the press that starts a run must not also pause it. */
  #startHeld = true;

  constructor(pause: () => void) {
    this.#pause = pause;
  }

  read(heading: number): number {
    let controls = 0;
    let start = false;
    for (const { axes, buttons } of connectedGamepads()) {
      controls |= steer({ x: axes[0] ?? 0, y: axes[1] ?? 0 }, heading);
      for (const [button, control] of BINDINGS) if (buttons[button]?.pressed) controls |= control;
      start ||= buttons[START]?.pressed ?? false;
    }
    if (start && !this.#startHeld) this.#pause();
    this.#startHeld = start;
    return controls;
  }

  forgetTaps(): void {
    this.#startHeld = true;
  }
}
