// What `reprise_draw` in `race.c` hands over. Lengths are in metres.

import type { Point } from "../../shared/surface.ts";

export const [CRASHED, BOOSTED, ON_VERGE, SLIDING] = [1, 2, 4, 8];
export const FRAMES_PER_SECOND = 60;
export const BOOST_LEVELS = 3;

export interface Gate {
  centre: Point;
  forward: Point;
  /** How far to the right its boost pad is, if it has one. */
  pad: number;
}

export interface Track {
  roadEdge: number;
  wall: number;
  padEdge: number;
  gates: Gate[];
}

export type Race = ReturnType<typeof readRace>;

const RACE_WORDS = 15;

function reader(words: Int32Array, start: number) {
  let at = start;
  const whole = () => words[at++] ?? 0;
  const fraction = () => whole() / 1000;
  return { whole, fraction, vector: (): Point => [fraction(), fraction()] };
}

export function readRace(words: Int32Array) {
  const { whole, fraction, vector } = reader(words, 0);
  return {
    /** Below 0 during the countdown. */
    frame: whole(),
    laps: whole(),
    lapsDone: whole(),
    lastLapMs: whole(),
    events: whole(),
    position: vector(),
    velocity: vector(),
    heading: vector(),
    spin: fraction(),
    /** In levels of boost. */
    charge: Math.min(fraction(), BOOST_LEVELS),
    boostFrames: whole(),
    gate: whole(),
  };
}

export function readTrack(words: Int32Array): Track {
  const { whole, fraction, vector } = reader(words, RACE_WORDS);
  const gate = () => ({ centre: vector(), forward: vector(), pad: fraction() });
  return {
    roadEdge: fraction(),
    wall: fraction(),
    padEdge: fraction(),
    gates: Array.from({ length: whole() }, gate),
  };
}
