// The ship, its shots and its power-ups.

import type { Pickup, Power, Projectile, Ship } from "../scene.ts";
import { COLOURS } from "./palette.ts";
import { circle, glow, neon, outline, type Pen, star, wrapped } from "./pen.ts";

export const HULL = outline([6, 0, -4, 4.2, -2.2, 0, -4, -4.2]);
const BUBBLE = circle(8);
const CAPSULE = circle(5);
const STREAK = new Path2D("M0 0H-4");
const EXPIRY_WARNING_FRAMES = 150;

const ICONS: Record<Power, Path2D> = {
  shield: new Path2D("M0-2.8 2.4-1.8Q2.4 1.6 0 3-2.4 1.6-2.4-1.8Z"),
  spread: new Path2D("M0 2.6V-2.8M0 2.6-2.5-1.8M0 2.6 2.5-1.8"),
  rapid: new Path2D("M.8-3-1.8 .5H0L-.8 3 1.8-.5H0Z"),
  nova: star(4, 3.3, 1),
  life: new Path2D("M-2.6 0H2.6M0-2.6V2.6"),
};

export function drawShip(pen: Pen, ship: Ship, thrusting: boolean, frame: number): void {
  wrapped(pen, ship, 14, () => {
    glow(pen, COLOURS.ship, 14);
    pen.rotate(ship.heading);
    if (thrusting) {
      const length = 8.5 + 1.5 * Math.sin(frame * 1.7);
      neon(pen, outline([-3.2, 1.5, -length, 0, -3.2, -1.5]), COLOURS.flame, 0.7);
    }
    neon(pen, HULL, COLOURS.ship, 0.35);
    if (ship.shielded) neon(pen, BUBBLE, COLOURS.shield, 0.14);
    if (ship.safeFrames > 0) {
      pen.globalAlpha = Math.min(1, 0.2 + ship.safeFrames / 60);
      pen.rotate(frame / 14 - ship.heading);
      pen.setLineDash([2, 3.03]);
      neon(pen, BUBBLE, COLOURS.text);
    }
  });
}

export function drawShot(pen: Pen, shot: Projectile): void {
  wrapped(pen, shot, 5, () => {
    pen.globalAlpha = Math.min(1, shot.framesLeft / 5);
    glow(pen, COLOURS.ship, 4);
    pen.rotate(Math.atan2(shot.dy, shot.dx));
    neon(pen, STREAK, COLOURS.text);
  });
}

export function drawPickup(pen: Pen, pickup: Pickup, frame: number): void {
  const colour = COLOURS[pickup.power];
  wrapped(pen, pickup, 14, () => {
    if (pickup.framesLeft < EXPIRY_WARNING_FRAMES)
      pen.globalAlpha = 0.6 + 0.4 * Math.sin(frame / 4);
    glow(pen, colour, 12 + 2 * Math.sin(frame / 10));
    neon(pen, CAPSULE, colour, 0.1);
    neon(pen, ICONS[pickup.power], colour);
  });
}
