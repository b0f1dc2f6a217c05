// Everything is drawn in cells, from the well's top left corner.

import { clamp, type Point, Surface } from "../../shared/surface.ts";
import { colourOf, drawTile } from "./gems.ts";
import type { Scene } from "./scene.ts";
import type { Theatre } from "./theatre.ts";

const [TEXT, DIM, DANGER] = ["#eef6ff", "#86a5bd", "#ff5470"];
const [HEADER, FOOTER, MARGIN] = [1.35, 0.95, 0.3];
const SHARDS = 12;

export class Picture {
  columns = 1;
  readonly #surface: Surface;
  #rows = 1;
  #left = 0;
  #scale = 1;

  constructor(root: HTMLElement) {
    this.#surface = new Surface(root);
  }

  columnAt(x: number): number {
    return Math.floor((x - this.#left) / this.#scale);
  }

  /** `column` is where the next gem hangs, if there is to be one. */
  draw(scene: Scene, theatre: Theatre, score: number, column: number | undefined): void {
    const surface = this.#surface;
    if (!surface.begin()) return;
    const { pen, width, height } = surface;
    [this.columns, this.#rows] = [scene.columns, scene.rows];
    const tall = HEADER + scene.rows + FOOTER;
    this.#scale = Math.min(width / (scene.columns + 2 * MARGIN), height / tall);
    this.#left = (width - scene.columns * this.#scale) / 2;

    this.#drawCave();
    pen.translate(this.#left, (height - tall * this.#scale) / 2 + HEADER * this.#scale);
    pen.scale(this.#scale, this.#scale);
    this.#drawWell(scene);
    if (column !== undefined && !theatre.beat) this.#drawHand(scene, column);
    this.#drawTiles(scene, theatre);
    this.#drawPanels(scene, score - theatre.pointsToCome);
    this.#drawBursts(theatre);
  }

  #centre(cell: number): Point {
    return [(cell % this.columns) + 0.5, this.#rows - Math.floor(cell / this.columns) - 0.5];
  }

  #drawCave(): void {
    const surface = this.#surface;
    const { pen, width, height } = surface;
    pen.fillStyle = surface.gradient(0, height, "#071426", "#0c2b40", "#12505a");
    pen.fillRect(0, 0, width, height);
    for (let nth = 0; nth < 26; nth++) {
      const x = (((nth * 0.618) % 1) * 1.1 - 0.05) * width;
      const length = height * (0.1 + ((nth * 0.37) % 1) * 0.9 * Math.abs(x / width - 0.5));
      const [root, tip] = nth % 2 ? [0, length * 0.7] : [height, height - length];
      const [half, lean] = [length * 0.2, (width / 2 - x) * 0.08];
      surface.fill(nth % 2 ? "#03091480" : "#5ce6e012", [
        [x - half, root],
        [x + lean, tip],
        [x + half, root],
      ]);
      surface.fill("#9ff5ff0a", [
        [x - half, root],
        [x + lean, tip],
        [x, root],
      ]);
    }
  }

  #drawWell({ columns, rows, tiles }: Scene): void {
    const { pen } = this.#surface;
    pen.beginPath();
    pen.roundRect(-0.1, 1, columns + 0.2, rows - 0.9, [0, 0, 0.22, 0.22]);
    Object.assign(pen, { fillStyle: "#040b18e0", strokeStyle: "#5ce6e050", lineWidth: 0.03 });
    pen.fill();
    pen.stroke();
    for (let column = 0; column < columns; column++) {
      const isFull = Boolean(tiles[(rows - 2) * columns + column]);
      pen.fillStyle = isFull ? `${DANGER}30` : column % 2 ? "#ffffff00" : "#ffffff07";
      pen.fillRect(column, 1, 1, rows - 1);
      pen.fillStyle = isFull ? DANGER : `${DANGER}70`;
      pen.fillRect(column + 0.1, 0.98, 0.8, 0.04);
    }
  }

  #drawHand({ columns, tiles, gem }: Scene, column: number): void {
    const surface = this.#surface;
    let landing = column;
    while (tiles[landing]) landing += columns;
    const [x, y] = this.#centre(landing);
    surface.pen.fillStyle = surface.gradient(0.5, y + 0.5, "#ffffff00", "#ffffff1c");
    surface.pen.fillRect(column + 0.04, 0.5, 0.92, y);
    surface.pen.globalAlpha = 0.28;
    drawTile(surface, gem, [x, y], 0.8);
    surface.pen.globalAlpha = 1;
    drawTile(surface, gem, [x, 0.45]);
  }

  #drawTiles(scene: Scene, { beat, progress, bursts }: Theatre): void {
    const { pen } = this.#surface;
    const share = progress ** 2;
    const sunk = beat?.kind === "rise" ? (1 - progress) ** 2 : 0;
    pen.save();
    pen.beginPath();
    pen.rect(-1, -1, scene.columns + 2, scene.rows + 1.05);
    pen.clip();
    for (const [cell, tile] of (beat ?? scene).tiles.entries()) {
      if (!tile) continue;
      const [[x, y], [toX, toY]] = [
        this.#centre(cell),
        this.#centre(cell + (beat?.shifts[cell] ?? 0)),
      ];
      const age = bursts.find((burst) => burst.cell === cell && burst.tile === tile)?.age ?? 1;
      const size = 1 + Math.max(0.35 - 1.4 * age, 0);
      drawTile(this.#surface, tile, [x + (toX - x) * share, y + (toY - y) * share + sunk], size);
    }
    pen.restore();
  }

  #drawPanels({ columns, rows, nextGem, untilRise, wait }: Scene, score: number): void {
    const surface = this.#surface;
    surface.write("SCORE", [0, -1], 0.22, DIM, "left");
    surface.write(score.toLocaleString(), [0, -0.52], 0.62, TEXT, "left");
    surface.write("NEXT", [columns - 0.5, -1], 0.22, DIM);
    drawTile(surface, nextGem, [columns - 0.5, -0.5], 0.66);

    const colour = untilRise <= 2 ? DANGER : DIM;
    for (let move = 0; move < wait; move++) {
      surface.pen.fillStyle = move < untilRise ? colour : "#ffffff18";
      surface.pen.fillRect((move * columns) / wait + 0.03, rows + 0.25, columns / wait - 0.06, 0.1);
    }
    const moves = untilRise === 1 ? "1 MOVE" : `${untilRise} MOVES`;
    surface.write(`THE FLOOR RISES IN ${moves}`, [columns / 2, rows + 0.62], 0.22, TEXT);
  }

  #drawBursts({ bursts }: Theatre): void {
    const surface = this.#surface;
    for (const { cell, tile, caption, age } of bursts) {
      const [x, y] = this.#centre(cell);
      const flown = 1 - (1 - age) ** 3;
      surface.pen.globalAlpha = 1 - age ** 2;
      surface.pen.fillStyle = colourOf(tile, 75);
      for (let nth = 0; nth < SHARDS; nth++) {
        const [angle, reach] = [nth * 2.4, 0.4 + flown * (0.6 + (nth % 3) * 0.35)];
        const size = 0.12 * (1 - age);
        surface.pen.fillRect(
          x + Math.cos(angle) * reach,
          y + Math.sin(angle) * reach + age ** 2,
          size,
          size,
        );
      }
      const [left, top] = [clamp(x, 1.6, this.columns - 1.6), y - 0.6 - flown * 0.7];
      surface.write(caption ?? "", [left + 0.03, top + 0.03], 0.4, "#040b18");
      surface.write(caption ?? "", [left, top], 0.4, TEXT);
    }
    surface.pen.globalAlpha = 1;
  }
}
