import { connectedGamepads } from "../../shared/gamepads.ts";
import { clamp } from "../../shared/surface.ts";

const DRIFT_BIT = 1 << 8;
const FULL_LOCK = 127;
const [LEFT, RIGHT] = [
  ["ArrowLeft", "KeyA"],
  ["ArrowRight", "KeyD"],
];
const DRIFT = ["Space", "ArrowDown", "KeyS"];
/** A key turns the wheel by this much in a frame, so a tap is a small correction. */
const KEY_TURN = 0.14;
/** In CSS pixels: how far a thumb slides to full lock. */
const THUMB_REACH = 70;
/** The share of the stage's width between the middle and full lock. */
const MOUSE_REACH = 0.3;
const STICK_DEAD_ZONE = 0.08;
const [A, RIGHT_TRIGGER, START] = [0, 7, 9];

export function steeringOf(input: bigint): number {
  return Number(BigInt.asIntN(8, input)) / FULL_LOCK;
}

/** Keys, a mouse, thumbs or a stick, as one wheel and one button. */
export class Wheel {
  readonly #keys = new Set<string>();
  /** Where each finger came down, and is. The first one steers, and any other drifts. */
  readonly #fingers = new Map<number, { from: number; at: number; steers: boolean }>();
  readonly #pause: () => void;
  #mouse: number | undefined;
  #clicking = false;
  #keyed = 0;
  #startWasDown = true;

  constructor(pause: () => void, signal: AbortSignal) {
    this.#pause = pause;
    const on = <Type extends keyof WindowEventMap>(
      type: Type,
      listener: (event: WindowEventMap[Type]) => void,
    ) => addEventListener(type, listener, { signal });
    on("keydown", ({ code }) => {
      this.#keys.add(code);
      if (this.#holds([...LEFT, ...RIGHT])) this.#mouse = undefined;
    });
    on("keyup", ({ code }) => this.#keys.delete(code));
    on("pointerdown", (event) => this.#pointed(event));
    on("pointermove", (event) => this.#pointed(event));
    for (const type of ["pointerup", "pointercancel"] as const) {
      on(type, ({ pointerId }) => {
        this.#fingers.delete(pointerId);
        this.#clicking = false;
      });
    }
    on("contextmenu", (event) => event.preventDefault());
    on("blur", () => {
      this.#keys.clear();
      this.#fingers.clear();
      this.#clicking = false;
    });
  }

  /** The steering as a signed byte, and then the drift button. */
  read(): bigint {
    const wanted = Number(this.#holds(RIGHT)) - Number(this.#holds(LEFT));
    this.#keyed += clamp(wanted - this.#keyed, -KEY_TURN, KEY_TURN);
    const fingers = [...this.#fingers.values()];
    const thumb = fingers.find(({ steers }) => steers);
    const pad = this.#gamepad();
    const touched = thumb && (thumb.at - thumb.from) / THUMB_REACH;
    const steering = touched ?? (pad.stick || this.#keyed || (this.#mouse ?? 0));
    const drifting =
      this.#holds(DRIFT) || this.#clicking || pad.drifting || fingers.some(({ steers }) => !steers);
    return BigInt(
      (Math.round(clamp(steering, -1, 1) * FULL_LOCK) & 0xff) | (drifting ? DRIFT_BIT : 0),
    );
  }

  #holds(codes: string[]): boolean {
    return codes.some((code) => this.#keys.has(code));
  }

  #pointed({ type, pointerType, pointerId, clientX, buttons, movementX }: PointerEvent): void {
    if (pointerType === "mouse") {
      // A mouse that merely lies over the stage must not take the wheel from the keys.
      const steers = this.#mouse !== undefined || buttons > 0 || Math.abs(movementX) > 3;
      if (steers) this.#mouse = (clientX / innerWidth - 0.5) / MOUSE_REACH;
      this.#clicking = buttons > 0;
      return;
    }
    const finger = this.#fingers.get(pointerId);
    if (finger) {
      finger.at = clientX;
      finger.from = clamp(finger.from, clientX - THUMB_REACH, clientX + THUMB_REACH);
    } else if (type === "pointerdown") {
      const steers = ![...this.#fingers.values()].some((other) => other.steers);
      this.#fingers.set(pointerId, { from: clientX, at: clientX, steers });
    }
  }

  #gamepad() {
    const pad = connectedGamepads().find((each) => each.mapping === "standard");
    const pressed = (button: number) => pad?.buttons[button]?.pressed ?? false;
    if (pressed(START) && !this.#startWasDown) this.#pause();
    this.#startWasDown = pressed(START);
    const stick = pad?.axes[0] ?? 0;
    return {
      stick: Math.abs(stick) > STICK_DEAD_ZONE ? stick : 0,
      drifting: pressed(A) || pressed(RIGHT_TRIGGER),
    };
  }
}
