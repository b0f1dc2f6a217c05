// The sky and the plain, which only turn and slide as the camera does.

import type { Point, Surface } from "../../shared/surface.ts";
import type { Camera } from "./camera.ts";

const SUN_BEARING = 0.22;
const GRID_METRES = 20;
const GRID_LINES = 14;
const STARS = 140;
const PEAKS = 90;

/** The same scatter every time, from 0 to 1. */
function scatter(nth: number): number {
  return Math.abs(Math.sin(nth * 127.1) * 43758.5) % 1;
}

export function drawLand(surface: Surface, camera: Camera): void {
  const { pen, width, height } = surface;
  const { horizon, focus } = camera;
  const facing = Math.atan2(...camera.forward);
  const xOf = (bearing: number) =>
    width / 2 + focus * Math.atan2(Math.sin(bearing - facing), Math.cos(bearing - facing));

  const sky = surface.gradient(0, horizon, "#0b0630", "#2a1060", "#84237f", "#ff6f61");
  pen.fillStyle = sky;
  pen.fillRect(0, 0, width, horizon + 1);
  pen.fillStyle = "#ffffffa0";
  for (let nth = 1; nth <= STARS; nth++) {
    pen.fillRect(xOf(scatter(nth) * 2 * Math.PI), scatter(-nth - 0.5) * horizon * 0.6, 1.5, 1.5);
  }

  const [sunX, radius] = [xOf(SUN_BEARING), focus * 0.2];
  pen.beginPath();
  pen.arc(sunX, horizon - radius * 0.6, radius, 0, 2 * Math.PI);
  pen.fillStyle = surface.gradient(
    horizon - radius * 1.6,
    horizon,
    "#fff6a8",
    "#ffb04d",
    "#ff4f8b",
  );
  pen.fill();
  pen.fillStyle = sky;
  for (let nth = 1; nth <= 5; nth++) {
    pen.fillRect(sunX - radius, horizon - radius * (1 - nth / 6), 2 * radius, radius * nth * 0.014);
  }

  for (const [range, colour] of ["#55196e", "#2b0f52"].entries()) {
    const ridge = Array.from({ length: PEAKS }, (_, nth): Point => {
      const bearing = ((nth + range / 2) / PEAKS) * 2 * Math.PI;
      const valley = Math.min(0.2 + 3 * Math.abs(Math.sin((bearing - SUN_BEARING) / 2)), 1);
      const peak = (0.25 + scatter(nth + 200 * range + 1)) * valley * (0.085 - 0.04 * range);
      return [xOf(bearing), horizon - focus * peak];
    }).sort(([a], [b]) => a - b);
    surface.fill(colour, [[-9 * width, horizon + 1], ...ridge, [9 * width, horizon + 1]]);
  }

  pen.fillStyle = "#12072e";
  pen.fillRect(0, horizon, width, height - horizon);
  drawGrid(surface, camera);
}

function drawGrid(surface: Surface, camera: Camera): void {
  const snap = (metres: number) => Math.round(metres / GRID_METRES) * GRID_METRES;
  const [x, y] = [snap(camera.position[0]), snap(camera.position[1])];
  const reach = GRID_METRES * GRID_LINES;
  surface.pen.beginPath();
  for (let at = -reach; at <= reach; at += GRID_METRES) {
    surface.outline(
      camera.project([
        [x + at, y - reach, 0],
        [x + at, y + reach, 0],
      ]),
    );
    surface.outline(
      camera.project([
        [x - reach, y + at, 0],
        [x + reach, y + at, 0],
      ]),
    );
  }
  Object.assign(surface.pen, { strokeStyle: "#a63cff70", lineWidth: 1 });
  surface.pen.stroke();
}

/** Drawn over the road, which it fades into the distance. */
export function drawHaze(surface: Surface, { horizon, focus }: Camera): void {
  const depth = focus * 0.11;
  surface.pen.fillStyle = surface.gradient(
    horizon,
    horizon + depth,
    "#6a1f7cf0",
    "#4a176a70",
    "#2b0f5200",
  );
  surface.pen.fillRect(0, horizon, surface.width, depth);
}
