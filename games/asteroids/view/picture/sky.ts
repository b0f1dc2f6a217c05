import { FIELD, TURN } from "../scene.ts";
import type { Layout } from "./layout.ts";
import { COLOURS, faded } from "./palette.ts";
import { offscreen, type Pen, sequence } from "./pen.ts";

const NEBULAS = [
  { x: 0.2, y: 0.2, size: 0.6, colour: "#3a2a9e" },
  { x: 0.85, y: 0.75, size: 0.55, colour: "#0b5d80" },
  { x: 0.7, y: 0.1, size: 0.35, colour: "#7a1f66" },
];
const PIXELS_PER_STAR = 2600;
const NEAR_STARS = 40;

/** Everything behind the field that never moves, to be painted once for each size of stage. */
export function paintSky({ width, height, centre, side }: Layout, density: number) {
  const pen = offscreen(Math.round(width * density), Math.round(height * density));
  pen.scale(density, density);
  pen.fillStyle = COLOURS.space;
  pen.fillRect(0, 0, width, height);

  for (const { x, y, size, colour } of NEBULAS) {
    const [left, top, radius] = [x * width, y * height, size * Math.max(width, height)];
    const cloud = pen.createRadialGradient(left, top, 0, left, top, radius);
    cloud.addColorStop(0, faded(colour, 0.34));
    cloud.addColorStop(1, faded(colour, 0));
    pen.fillStyle = cloud;
    pen.fillRect(0, 0, width, height);
  }

  const random = sequence(1);
  for (let star = 0; star < (width * height) / PIXELS_PER_STAR; star++) {
    pen.fillStyle = faded(COLOURS.text, 0.1 + 0.45 * random() ** 2);
    pen.beginPath();
    pen.arc(random() * width, random() * height, 0.4 + 0.5 * random(), 0, TURN);
    pen.fill();
  }

  const field = new Path2D();
  field.rect(centre.x - side / 2, centre.y - side / 2, side, side);
  const surround = new Path2D(field);
  surround.rect(0, 0, width, height);
  pen.fillStyle = faded(COLOURS.space, 0.6);
  pen.fill(surround, "evenodd");
  pen.strokeStyle = faded(COLOURS.ship, 0.25);
  pen.stroke(field);
  return pen.canvas;
}

/** Stars that drift at different speeds, which gives the field its depth. */
export function drawNearStars(pen: Pen, frame: number): void {
  const random = sequence(2);
  for (let star = 0; star < NEAR_STARS; star++) {
    const nearness = 0.3 + 0.7 * random();
    const x = random() * FIELD - FIELD / 2;
    const y = ((random() * FIELD + frame * 0.03 * nearness) % FIELD) - FIELD / 2;
    pen.fillStyle = faded(COLOURS.text, nearness * (0.45 + 0.2 * Math.sin(frame / 25 + star)));
    pen.fillRect(x, y, 0.7 * nearness, 0.7 * nearness);
  }
}
