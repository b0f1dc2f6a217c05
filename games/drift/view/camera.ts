import type { Point, Surface } from "../../shared/surface.ts";
import type { Race } from "./scene.ts";

/** East, north and up. */
export type Spot = readonly [x: number, y: number, z: number];

const [BEHIND, HEIGHT, NEAREST] = [12, 5.2, 1.5];

/** The spot that lies so far to the right of a place, ahead of it and above it. */
export function beside(
  [x, y]: Point,
  [east, north]: Point,
  right: number,
  ahead = 0,
  up = 0,
): Spot {
  return [x + north * right + east * ahead, y - east * right + north * ahead, up];
}

/** It trails the way that the car travels, so that a drift shows the car's side. */
export class Camera {
  forward: Point = [0, 1];
  horizon = 0;
  focus = 0;
  #position: Point = [0, 0];
  #middle = 0;
  #rush = 0;
  #isPlaced = false;

  cut(): void {
    this.#isPlaced = false;
  }

  follow({ velocity: [vx, vy], heading: [hx, hy], boostFrames }: Race): void {
    const share = this.#isPlaced ? 0.14 : 1;
    const [wantedX, wantedY] = unit([vx + 25 * hx, vy + 25 * hy]);
    const [x, y] = this.forward;
    this.forward = unit([x + (wantedX - x) * share, y + (wantedY - y) * share]);
    this.#rush += (Number(boostFrames > 0) - this.#rush) * share * 0.6;
    this.#isPlaced = true;
  }

  aim(race: Race, { width, height }: Surface): void {
    if (!this.#isPlaced) this.follow(race);
    const [x, y] = beside(race.position, this.forward, 0, -BEHIND);
    this.#position = [x, y];
    this.#middle = width / 2;
    this.horizon = height * 0.42;
    this.focus = Math.min(height * 0.85, width * 1.05) * (1 - 0.14 * this.#rush);
  }

  get position(): Point {
    return this.#position;
  }

  depth([x, y]: Spot | Point): number {
    return (x - this.#position[0]) * this.forward[0] + (y - this.#position[1]) * this.forward[1];
  }

  /** A flat shape as the screen shows it, less whatever is behind the camera. */
  project(shape: Spot[]): Point[] {
    const points: Point[] = [];
    let last = shape.at(-1);
    for (const spot of shape) {
      const [from, to] = [this.depth(last ?? spot) - NEAREST, this.depth(spot) - NEAREST];
      if (last && from > 0 !== to > 0)
        points.push(this.#point(mix(last, spot, from / (from - to))));
      if (to > 0) points.push(this.#point(spot));
      last = spot;
    }
    return points;
  }

  #point(spot: Spot): Point {
    const [x, y] = [spot[0] - this.#position[0], spot[1] - this.#position[1]];
    const scale = this.focus / this.depth(spot);
    const right = x * this.forward[1] - y * this.forward[0];
    return [this.#middle + right * scale, this.horizon + (HEIGHT - spot[2]) * scale];
  }
}

function unit([x, y]: Point): Point {
  const length = Math.hypot(x, y) || 1;
  return [x / length, y / length];
}

function mix([ax, ay, az]: Spot, [bx, by, bz]: Spot, share: number): Spot {
  return [ax + (bx - ax) * share, ay + (by - ay) * share, az + (bz - az) * share];
}
