import { type Point, TURN } from "../scene.ts";

// The bits of a frame's input, as in `src/ship.rs`.
export const LEFT = 1;
export const RIGHT = 2;
export const THRUST = 4;
export const FIRE = 8;

const DEAD_ZONE = 0.25;
/** How far a stick is pushed before it thrusts as well as aims. */
const THRUST_ZONE = 0.8;
/** Half of the fastest turn in a frame, so that the ship settles instead of hunting. */
const ON_COURSE = (2 / 256) * TURN;
const ROUGHLY_ON_COURSE = TURN / 8;

/** Turns the ship to where a stick points. The stick's full travel has length 1. */
export function steer(stick: Point, heading: number): number {
  const push = Math.hypot(stick.x, stick.y);
  if (push < DEAD_ZONE) return 0;
  const difference = Math.atan2(stick.y, stick.x) - heading;
  const error = difference - TURN * Math.round(difference / TURN);
  const turn = Math.abs(error) <= ON_COURSE ? 0 : error < 0 ? LEFT : RIGHT;
  return turn | (push > THRUST_ZONE && Math.abs(error) < ROUGHLY_ON_COURSE ? THRUST : 0);
}
