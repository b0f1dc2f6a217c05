// The car, and the marks and sparks that it leaves.

import type { Surface } from "../../shared/surface.ts";
import { beside, type Camera, type Spot } from "./camera.ts";
import { CRASHED, ON_VERGE, type Race, SLIDING } from "./scene.ts";

/** By level of charge. */
export const CHARGE_COLOURS = ["#f4ecff", "#5ceaff", "#ffb02e", "#ff5fd0"];
const MOST_MARKS = 240;
const SPARK_FRAMES = 22;

/** Half the width, how far ahead, and the height. */
type Rib = readonly [number, number, number];

/** From the nose to the tail, which is the order to paint them in from behind. */
const PANELS: [colour: string, Rib, Rib][] = [
  ["#d9d2f5", [0.8, 2.3, 0.45], [1.1, 0.7, 0.8]],
  ["#f4ecff", [1.1, 0.7, 0.8], [1.15, -2, 0.85]],
  ["#1b1450", [0.9, 0.8, 0.8], [0.7, 0, 1.35]],
  ["#ffffff", [0.7, 0, 1.35], [0.7, -0.8, 1.35]],
  ["#2c2178", [0.7, -0.8, 1.35], [0.9, -1.6, 0.85]],
  ["#39306b", [1.15, -2, 0.85], [1.1, -2.05, 0.25]],
  ["#ff2d6a", [1, -2.05, 0.74], [1, -2.05, 0.58]],
  ["#ff3d8b", [1.25, -1.75, 1.2], [1.25, -2.2, 1.26]],
];
const FLANK: Rib[] = [
  [0.8, 2.3, 0.25],
  [0.8, 2.3, 0.45],
  [1.1, 0.7, 0.8],
  [1.15, -2, 0.85],
  [1.1, -2.05, 0.25],
];
const SIDE_WINDOW: Rib[] = [
  [0.9, 0.8, 0.8],
  [0.7, 0, 1.35],
  [0.7, -0.8, 1.35],
  [0.9, -1.6, 0.85],
];

interface Spark {
  spot: Spot;
  velocity: Spot;
  frames: number;
  colour: string;
}

export class Car {
  #marks: Spot[][] = [];
  #sparks: Spark[] = [];
  #last: Race | undefined;

  reset(): void {
    [this.#marks, this.#sparks, this.#last] = [[], [], undefined];
  }

  stepped(race: Race): void {
    for (const spark of this.#sparks) {
      const [[x, y, z], [vx, vy, vz]] = [spark.spot, spark.velocity];
      spark.spot = [x + vx, y + vy, Math.max(z + vz, 0)];
      spark.velocity = [vx, vy, vz - 0.008];
    }
    this.#sparks = this.#sparks.filter((spark) => --spark.frames > 0);

    for (const side of [-1, 1]) {
      const tyre = ({ position, heading }: Race, across = 0) =>
        beside(position, heading, side + across, -1.5);
      const last = this.#last;
      if (race.events & SLIDING && last) {
        this.#marks.push([tyre(last, -0.2), tyre(last, 0.2), tyre(race, 0.2), tyre(race, -0.2)]);
        this.#throw(race, tyre(race), CHARGE_COLOURS[Math.floor(race.charge)] ?? "", 2);
      }
      if (race.events & ON_VERGE) this.#throw(race, tyre(race), "#8a5cd6", 1);
      if (race.events & CRASHED) this.#throw(race, tyre(race), "#ffe45c", 20);
    }
    this.#marks = this.#marks.slice(-MOST_MARKS);
    this.#last = race;
  }

  drawMarks(surface: Surface, camera: Camera): void {
    surface.fill("#ff5fd050", ...this.#marks.map((mark) => camera.project(mark)));
  }

  draw(surface: Surface, camera: Camera, race: Race): void {
    const { position, heading, spin } = race;
    const paint = (colour: string, ribs: Rib[]) => {
      // The body leans out of a bend.
      const spots = ribs.map(([right, ahead, up]) =>
        beside(position, heading, right, ahead, up && up + right * spin * 0.04),
      );
      surface.fill(colour, camera.project(spots));
    };
    const mirror = ([right, ahead, up]: Rib): Rib => [-right, ahead, up];
    const across = (colour: string, from: Rib, to: Rib) =>
      paint(colour, [from, mirror(from), mirror(to), to]);
    const showsRight = heading[0] * camera.forward[1] > heading[1] * camera.forward[0];
    const nearSide = (ribs: Rib[]) => (showsRight ? ribs : ribs.map(mirror));

    across("#35e0ff30", [1.6, 2.7, 0], [1.7, -2.7, 0]);
    across("#05031a", [1.1, 2.3, 0], [1.25, -2.1, 0]);
    paint("#a79ddb", nearSide(FLANK));
    for (const axle of [1.4, -1.3]) {
      const rim = (nth: number): Rib => [
        1.16,
        axle + 0.45 * Math.cos(nth * 0.785),
        0.42 + 0.41 * Math.sin(nth * 0.785),
      ];
      paint("#0b0722", nearSide(Array.from({ length: 8 }, (_, nth) => rim(nth))));
    }
    for (const [nth, panel] of PANELS.entries()) {
      if (nth === 3) paint("#1b1450", nearSide(SIDE_WINDOW));
      across(...panel);
    }
    for (const side of race.boostFrames > 0 ? [-0.55, 0.55] : []) {
      const tip = -4 - (race.frame % 3) * 0.4;
      paint("#ff8a2ed0", [
        [side - 0.35, -2.1, 0.45],
        [side + 0.35, -2.1, 0.45],
        [side, tip, 0.45],
      ]);
      paint("#fff6c8", [
        [side - 0.18, -2.1, 0.45],
        [side + 0.18, -2.1, 0.45],
        [side, tip + 1, 0.45],
      ]);
    }

    for (const { spot, frames, colour } of this.#sparks) {
      const [point] = camera.project([spot]);
      const size = (camera.focus * 0.009 * frames) / SPARK_FRAMES + 1;
      surface.pen.fillStyle = colour;
      if (point) surface.pen.fillRect(...point, size, size);
    }
  }

  #throw({ velocity: [vx, vy] }: Race, spot: Spot, colour: string, count: number): void {
    const jitter = () => (Math.random() - 0.5) * 0.2;
    for (let nth = 0; nth < count; nth++) {
      const velocity: Spot = [vx / 75 + jitter(), vy / 75 + jitter(), Math.random() * 0.12];
      this.#sparks.push({ spot, velocity, frames: SPARK_FRAMES, colour });
    }
  }
}
