import { STICK_TRAVEL, type Touch } from "../input/touch.ts";
import type { Layout } from "./layout.ts";
import { COLOURS, faded } from "./palette.ts";
import { at, circle, type Pen, write } from "./pen.ts";

/** The on-screen controls, in CSS pixels. */
export function drawThumbs(pen: Pen, layout: Layout, { stick, firing }: Touch): void {
  at(pen, stick?.origin ?? layout.stick, () => {
    drawPad(pen, STICK_TRAVEL + 6, COLOURS.ship, 0.05);
    pen.translate((stick?.push.x ?? 0) * STICK_TRAVEL, (stick?.push.y ?? 0) * STICK_TRAVEL);
    drawPad(pen, 27, COLOURS.ship, stick ? 0.4 : 0.15);
    write(pen, "FLY", { x: 0, y: 0 }, 13, COLOURS.text);
  });
  at(pen, layout.trigger, () => {
    drawPad(pen, 44, COLOURS.flame, firing ? 0.4 : 0.12);
    write(pen, "FIRE", { x: 0, y: 0 }, 13, COLOURS.text);
  });
}

function drawPad(pen: Pen, radius: number, colour: string, fill: number): void {
  const pad = circle(radius);
  pen.fillStyle = faded(colour, fill);
  pen.fill(pad);
  pen.strokeStyle = faded(colour, 0.5);
  pen.lineWidth = 1.5;
  pen.stroke(pad);
}
