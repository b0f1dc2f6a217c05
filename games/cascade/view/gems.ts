import type { Point, Surface } from "../../shared/surface.ts";
import { STONE } from "./scene.ts";

/** Each rank has its own hue, outline and number, so that none is told by colour alone. */
const CUTS = [
  { hue: 195, sides: 12 },
  { hue: 135, sides: 4 },
  { hue: 45, sides: 5 },
  { hue: 345, sides: 6 },
  { hue: 275, sides: 8 },
  { hue: 20, sides: 7 },
  { hue: 228, sides: 5 },
  { hue: 310, sides: 4 },
  { hue: 80, sides: 6 },
];

const cutOf = (rank: number) => CUTS[(rank - 1) % CUTS.length] ?? { hue: 0, sides: 4 };

export function colourOf(tile: number, lightness = 65): string {
  return tile === STONE ? "#7d8799" : `hsl(${cutOf(tile).hue} 88% ${lightness}%)`;
}

/** `size` is 1 for a whole cell. */
export function drawTile(surface: Surface, tile: number, [x, y]: Point, size = 1): void {
  if (tile === STONE) {
    drawStone(surface, [x, y]);
    return;
  }
  const { sides } = cutOf(tile);
  const radius = size * (0.42 + 0.25 / sides);
  const angle = (nth: number) => (nth / sides) * 2 * Math.PI;
  const corner = (nth: number, reach: number): Point => [
    x + Math.sin(angle(nth)) * radius * reach,
    y - Math.cos(angle(nth)) * radius * reach,
  ];
  const ring = (reach: number) => Array.from({ length: sides }, (_, nth) => corner(nth, reach));

  surface.fill(colourOf(tile, 45), ring(1));
  for (let nth = 0; nth < sides; nth++) {
    const light = 54 + 24 * Math.cos(angle(nth + 0.5) + 0.7);
    surface.fill(colourOf(tile, light), [corner(nth, 1), corner(nth + 1, 1), [x, y]]);
  }
  surface.fill(
    surface.gradient(y - radius, y + radius, colourOf(tile, 80), colourOf(tile, 55)),
    ring(0.66),
  );
  surface.write(String(tile), [x, y + 0.02 * size], 0.36 * size, colourOf(tile, 14));
}

function drawStone(surface: Surface, [x, y]: Point): void {
  const { pen } = surface;
  pen.beginPath();
  pen.roundRect(x - 0.46, y - 0.46, 0.92, 0.92, 0.14);
  pen.fillStyle = surface.gradient(y - 0.5, y + 0.5, "#56627a", "#333c50");
  pen.fill();
  const chip = (points: Point[]) => points.map(([dx, dy]): Point => [x + dx, y + dy]);
  surface.fill(
    "#ffffff14",
    chip([
      [-0.36, -0.36],
      [0.2, -0.36],
      [-0.02, -0.06],
      [-0.36, 0.08],
    ]),
  );
  surface.fill(
    "#00000026",
    chip([
      [0.36, 0.36],
      [-0.16, 0.36],
      [0.08, 0.1],
      [0.36, -0.04],
    ]),
  );
}
