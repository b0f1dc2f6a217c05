// Neon lines, glows and text. Nothing here blurs: a blur on every sprite is too slow for a phone.

import { FIELD, type Point, TURN } from "../scene.ts";
import { faded } from "./palette.ts";

export type Pen = CanvasRenderingContext2D;

export function offscreen(width: number, height: number): Pen {
  const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/** A closed outline through points given as x, y, x, y, and so on. */
export function outline(points: number[]): Path2D {
  return new Path2D(`M${points.join(" ")}Z`);
}

export function circle(radius: number): Path2D {
  const path = new Path2D();
  path.arc(0, 0, radius, 0, TURN);
  return path;
}

export function star(points: number, outer: number, inner: number): Path2D {
  const corners = Array.from({ length: 2 * points }, (_, corner) =>
    polar((corner / (2 * points)) * TURN, corner % 2 ? inner : outer),
  );
  return outline(corners.flatMap(({ x, y }) => [x, y]));
}

export function polar(angle: number, length: number): Point {
  return { x: Math.cos(angle) * length, y: Math.sin(angle) * length };
}

export function neon(pen: Pen, path: Path2D, colour: string, fill = 0): void {
  if (fill > 0) {
    pen.fillStyle = faded(colour, fill);
    pen.fill(path);
  }
  pen.strokeStyle = faded(colour, 0.16);
  pen.lineWidth = 2;
  pen.stroke(path);
  pen.strokeStyle = colour;
  pen.lineWidth = 0.6;
  pen.stroke(path);
}

const GLOW_PIXELS = 64;
const glows = new Map<string, HTMLCanvasElement>();

/** A soft light around the origin. */
export function glow(pen: Pen, colour: string, radius: number): void {
  const sprite = glows.get(colour) ?? paintGlow(colour);
  glows.set(colour, sprite);
  pen.drawImage(sprite, -radius, -radius, 2 * radius, 2 * radius);
}

function paintGlow(colour: string): HTMLCanvasElement {
  const pen = offscreen(GLOW_PIXELS, GLOW_PIXELS);
  const middle = GLOW_PIXELS / 2;
  const light = pen.createRadialGradient(middle, middle, 0, middle, middle, middle);
  for (const stop of [0, 0.25, 0.5, 0.75, 1]) {
    light.addColorStop(stop, faded(colour, 0.6 * (1 - stop) ** 2));
  }
  pen.fillStyle = light;
  pen.fillRect(0, 0, GLOW_PIXELS, GLOW_PIXELS);
  return pen.canvas;
}

/** Paints with the origin moved to a point. */
export function at(pen: Pen, { x, y }: Point, paint: () => void): void {
  pen.save();
  pen.translate(x, y);
  paint();
  pen.restore();
}

/** Like `at`, and again on the far side of each edge of the field that is within reach. */
export function wrapped(pen: Pen, place: Point, reach: number, paint: () => void): void {
  const images = (centre: number) =>
    Math.abs(centre) + reach > FIELD / 2 ? [centre, centre - Math.sign(centre) * FIELD] : [centre];
  for (const x of images(place.x)) for (const y of images(place.y)) at(pen, { x, y }, paint);
}

export function write(pen: Pen, text: string, { x, y }: Point, size: number, colour: string): void {
  pen.font = `700 ${size}px ui-monospace, "SF Mono", Menlo, Consolas, monospace`;
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

/** Numbers from 0 to 1 that are the same for the same seed, for shapes that must not flicker. */
export function sequence(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
