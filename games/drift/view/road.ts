import type { Surface } from "../../shared/surface.ts";
import { beside, type Camera, type Spot } from "./camera.ts";
import type { Gate, Track } from "./scene.ts";

const FARTHEST = 260;
const [WALL_HEIGHT, ARCH_HEIGHT] = [1.2, 9];
const GATES_PER_ARCH = 40;
const CHEQUERS = 12;

/** Shapes by colour, in the order that they are painted. */
type Layers = Map<string, Spot[][]>;

const COLOURS = {
  verge: "#22114a",
  road: "#17142f",
  band: "#1c1939",
  kerb: "#ff3d8b",
  white: "#f4ecff",
  dash: "#6f68a8",
  pad: "#ffb02e70",
  arrow: "#ffe45c",
  wall: "#35e0ff38",
  rail: "#5ceaff",
  arch: "#ff5fd0",
  finish: "#ffe45d",
};

const at = ({ centre, forward }: Gate, right: number, up = 0, ahead = 0) =>
  beside(centre, forward, right, ahead, up);

/** The track's shapes, which never change. */
export class Road {
  readonly #ground: Layers = new Map();
  readonly #fences: Layers = new Map();

  constructor(track: Track) {
    for (const colour of Object.values(COLOURS)) {
      this.#ground.set(colour, []);
      this.#fences.set(colour, []);
    }
    for (const [nth, gate] of track.gates.entries()) {
      this.#lay(track, nth, gate, track.gates[(nth + 1) % track.gates.length] ?? gate);
      if (nth % GATES_PER_ARCH === 0)
        this.#raiseArch(track, gate, nth ? COLOURS.arch : COLOURS.finish);
    }
  }

  drawGround(surface: Surface, camera: Camera): void {
    paint(this.#ground, surface, camera);
  }

  drawFences(surface: Surface, camera: Camera): void {
    paint(this.#fences, surface, camera);
  }

  #lay({ roadEdge, wall, padEdge }: Track, nth: number, from: Gate, to: Gate): void {
    const strip = (colour: string, left: number, right: number) =>
      this.#ground
        .get(colour)
        ?.push([at(from, left), at(from, right), at(to, right), at(to, left)]);
    const fence = (colour: string, side: number, low: number, high: number) =>
      this.#fences
        .get(colour)
        ?.push([at(from, side, low), at(from, side, high), at(to, side, high), at(to, side, low)]);

    strip(COLOURS.verge, -wall, wall);
    strip(nth % 4 < 2 ? COLOURS.road : COLOURS.band, -roadEdge, roadEdge);
    if (nth % 3 === 1) strip(COLOURS.dash, -0.15, 0.15);
    for (const side of [-1, 1]) {
      strip(nth % 2 ? COLOURS.kerb : COLOURS.white, side * roadEdge - 0.35, side * roadEdge + 0.35);
      fence(COLOURS.wall, side * (wall + 1), 0, WALL_HEIGHT);
      fence(COLOURS.rail, side * (wall + 1), WALL_HEIGHT, WALL_HEIGHT + 0.2);
    }
    if (from.pad) {
      strip(COLOURS.pad, from.pad - padEdge, from.pad + padEdge);
      const [left, right] = [at(from, from.pad - padEdge), at(from, from.pad + padEdge)];
      this.#ground
        .get(COLOURS.arrow)
        ?.push([left, at(from, from.pad, 0, 1.6), right, at(to, from.pad)]);
    }
    const size = (2 * roadEdge) / CHEQUERS;
    for (let square = 0; nth === 0 && square < CHEQUERS; square++) {
      const [left, near] = [square * size - roadEdge, (square % 2) * size];
      const corner = (right: number, ahead: number) => at(from, left + right, 0, near + ahead);
      this.#ground
        .get(COLOURS.white)
        ?.push([corner(0, 0), corner(size, 0), corner(size, size), corner(0, size)]);
    }
  }

  #raiseArch({ wall }: Track, gate: Gate, colour: string): void {
    const frame = (grown: number) => {
      const [side, top] = [wall + 1 + grown, ARCH_HEIGHT + grown];
      const half = [
        [side, 0],
        [side, top - 3],
        [side - 3, top],
      ] as const;
      return [
        ...half.map(([right, up]) => at(gate, -right, up)),
        ...[...half].reverse().map(([right, up]) => at(gate, right, up)),
      ];
    };
    this.#fences.get(colour)?.push([...frame(0), ...frame(0.5).reverse()]);
  }
}

function paint(layers: Layers, surface: Surface, camera: Camera): void {
  const isInSight = ([corner]: Spot[]) => {
    const depth = corner ? camera.depth(corner) : FARTHEST;
    return depth > -30 && depth < FARTHEST;
  };
  for (const [colour, shapes] of layers) {
    surface.fill(colour, ...shapes.filter(isInSight).map((shape) => camera.project(shape)));
  }
}
