import { FIELD, type Status } from "../scene.ts";
import type { Layout } from "./layout.ts";
import { COLOURS, faded } from "./palette.ts";
import { at, neon, type Pen, write } from "./pen.ts";
import { HULL } from "./player.ts";

const BANNER_FRAMES = 130;
const METER_WIDTH = 52;
const MAX_MULTIPLIER = 5;

/** The two columns outside the field, in CSS pixels. */
export function drawHud(pen: Pen, { hud }: Layout, status: Status, score: bigint): void {
  at(pen, hud.left, () => {
    pen.scale(hud.scale, hud.scale);
    pen.textAlign = "left";
    drawFigure(pen, "SCORE", score.toLocaleString("en"));
    write(pen, `×${status.multiplier}`, { x: 0, y: 46 }, 12, COLOURS.flame);
    const streak = status.multiplier < MAX_MULTIPLIER ? status.towardsNextMultiplier : 1;
    drawMeter(pen, [22, 44, METER_WIDTH, 4], streak, COLOURS.flame);
    for (let life = 0; life < status.lives; life++) {
      at(pen, { x: 6 + life * 17, y: 66 }, () => {
        pen.scale(1.4, 1.4);
        pen.rotate(-Math.PI / 2);
        neon(pen, HULL, COLOURS.ship, 0.4);
      });
    }
  });

  at(pen, hud.right, () => {
    pen.scale(hud.scale, hud.scale);
    pen.textAlign = "right";
    drawFigure(pen, "WAVE", String(status.wave));
    const active = (["spread", "rapid"] as const).filter((power) => status[power] > 0);
    for (const [row, power] of active.entries()) {
      const y = 46 + row * 16;
      write(pen, power.toUpperCase(), { x: -METER_WIDTH - 6, y }, 11, COLOURS[power]);
      drawMeter(pen, [-METER_WIDTH, y - 2, METER_WIDTH, 4], status[power], COLOURS[power]);
    }
  });
}

/** The wave's banner and the boss's health, over the field and in its cells. */
export function drawNotices(pen: Pen, { wave, waveAge, bossHealth }: Status): void {
  if (bossHealth > 0) {
    write(pen, "MOTHERSHIP", { x: 0, y: 7 - FIELD / 2 }, 5.5, COLOURS.boss);
    drawMeter(pen, [-70, 12 - FIELD / 2, 140, 2.2], bossHealth, COLOURS.boss);
  }
  if (waveAge < BANNER_FRAMES) {
    pen.globalAlpha = Math.min(1, waveAge / 15, (BANNER_FRAMES - waveAge) / 30);
    write(pen, `W A V E  ${wave}`, { x: 0, y: -58 }, 15, COLOURS.text);
    if (bossHealth > 0) write(pen, "THE MOTHERSHIP IS HERE", { x: 0, y: -43 }, 7, COLOURS.boss);
    pen.globalAlpha = 1;
  }
}

function drawFigure(pen: Pen, label: string, figure: string): void {
  write(pen, label, { x: 0, y: 6 }, 11, COLOURS.dim);
  write(pen, figure, { x: 0, y: 25 }, figure.length > 7 ? 18 : 23, COLOURS.text);
}

type Box = [x: number, y: number, width: number, height: number];

function drawMeter(pen: Pen, [x, y, width, height]: Box, fraction: number, colour: string): void {
  pen.fillStyle = faded(colour, 0.22);
  pen.fillRect(x, y, width, height);
  pen.fillStyle = colour;
  pen.fillRect(x, y, width * fraction, height);
}
