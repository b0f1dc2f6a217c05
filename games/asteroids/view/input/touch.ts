import type { Point } from "../scene.ts";
import { FIRE, steer } from "./controls.ts";

/** The stick's full travel, in CSS pixels. */
export const STICK_TRAVEL = 52;

interface Stick {
  finger: number;
  origin: Point;
  /** No longer than 1. */
  push: Point;
}

/** A stick wherever a finger lands on the left half of the stage; the right half fires. */
export class Touch {
  /** Whether to show the controls. */
  available = matchMedia("(pointer: coarse)").matches;
  stick: Stick | undefined;
  readonly #triggers = new Set<number>();
  #tapped = false;

  constructor(signal: AbortSignal) {
    addEventListener("pointerdown", (event) => this.#press(event), { signal });
    addEventListener("pointermove", (event) => this.#move(event), { signal });
    addEventListener("pointerup", (event) => this.#lift(event), { signal });
    addEventListener("pointercancel", (event) => this.#lift(event), { signal });
  }

  get firing(): boolean {
    return this.#triggers.size > 0;
  }

  read(heading: number): number {
    const fire = this.firing || this.#tapped ? FIRE : 0;
    this.forgetTaps();
    return fire | (this.stick ? steer(this.stick.push, heading) : 0);
  }

  forgetTaps(): void {
    this.#tapped = false;
  }

  release(): void {
    this.stick = undefined;
    this.#triggers.clear();
    this.forgetTaps();
  }

  #press({ pointerType, pointerId, clientX: x, clientY: y }: PointerEvent): void {
    if (pointerType === "mouse") return;
    this.available = true;
    if (x < innerWidth / 2) {
      this.stick ??= { finger: pointerId, origin: { x, y }, push: { x: 0, y: 0 } };
    } else {
      this.#triggers.add(pointerId);
      this.#tapped = true;
    }
  }

  #move({ pointerId, clientX, clientY }: PointerEvent): void {
    if (this.stick?.finger !== pointerId) return;
    const [x, y] = [clientX - this.stick.origin.x, clientY - this.stick.origin.y];
    const travel = Math.max(STICK_TRAVEL, Math.hypot(x, y));
    this.stick.push = { x: x / travel, y: y / travel };
  }

  #lift({ pointerId }: PointerEvent): void {
    if (this.stick?.finger === pointerId) this.stick = undefined;
    this.#triggers.delete(pointerId);
  }
}
