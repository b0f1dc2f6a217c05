import type { Game } from "@reprise/sdk";
import type { Touch } from "../input/touch.ts";
import { FIELD, type Scene } from "../scene.ts";
import { Effects } from "./effects.ts";
import { drawBolt, drawEnemy } from "./enemies.ts";
import { drawHud, drawNotices } from "./hud.ts";
import { type Layout, layOut } from "./layout.ts";
import { at, offscreen } from "./pen.ts";
import { drawPickup, drawShip, drawShot } from "./player.ts";
import { drawRock } from "./rocks.ts";
import { drawNearStars, paintSky } from "./sky.ts";
import { drawThumbs } from "./thumbs.ts";

/** The canvas, and the order in which things go on it. */
export class Picture {
  readonly #pen = offscreen(1, 1);
  readonly #effects = new Effects();
  readonly #calm = matchMedia("(prefers-reduced-motion: reduce)");
  readonly #touch: Touch | undefined;
  #stage: { key: string; layout: Layout; sky: HTMLCanvasElement } | undefined;
  #thrusting = false;
  #running = false;

  constructor(root: HTMLElement, touch: Touch | undefined) {
    this.#touch = touch;
    const { canvas } = this.#pen;
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", "The asteroid field");
    const fill = { position: "absolute", inset: "0", width: "100%", height: "100%" };
    Object.assign(canvas.style, fill, { touchAction: "none", userSelect: "none" });
    root.append(canvas);
  }

  stepped({ ship, events }: Scene, thrusting: boolean): void {
    this.#running = true;
    this.#thrusting = thrusting;
    this.#effects.advance();
    if (thrusting) this.#effects.exhaust(ship);
    for (const event of events) this.#effects.show(event);
  }

  draw(scene: Scene, game: Game): void {
    const pen = this.#pen;
    if (pen.canvas.clientWidth === 0 || pen.canvas.clientHeight === 0) return;
    const { layout, sky } = this.#fit();
    pen.drawImage(sky, 0, 0, layout.width, layout.height);
    at(pen, layout.centre, () => {
      pen.scale(layout.side / FIELD, layout.side / FIELD);
      pen.beginPath();
      pen.rect(-FIELD / 2, -FIELD / 2, FIELD, FIELD);
      pen.clip();
      const jolt = this.#calm.matches ? { x: 0, y: 0 } : this.#effects.jolt(game.frame);
      at(pen, jolt, () => this.#drawField(scene, game.frame));
      drawNotices(pen, scene.status);
    });
    drawHud(pen, layout, scene.status, game.stat("score"));
    if (this.#touch?.available && this.#running && !game.over) drawThumbs(pen, layout, this.#touch);
  }

  /** Takes the touch controls out from under the host's screens, until the next step. */
  pause(): void {
    this.#running = false;
  }

  reset(): void {
    this.#thrusting = false;
    this.#effects.reset();
  }

  dispose(): void {
    this.#pen.canvas.remove();
  }

  /** Bolts go on top, since they are the smallest thing that kills. */
  #drawField(scene: Scene, frame: number): void {
    const pen = this.#pen;
    drawNearStars(pen, this.#calm.matches ? 0 : frame);
    for (const rock of scene.rocks) drawRock(pen, rock, frame);
    pen.globalCompositeOperation = "lighter";
    this.#effects.draw(pen);
    for (const pickup of scene.pickups) drawPickup(pen, pickup, frame);
    for (const enemy of scene.enemies) drawEnemy(pen, enemy, frame);
    for (const shot of scene.shots) drawShot(pen, shot);
    if (scene.ship.alive) drawShip(pen, scene.ship, this.#thrusting, frame);
    pen.globalCompositeOperation = "source-over";
    for (const bolt of scene.bolts) drawBolt(pen, bolt);
  }

  /** Keeps one pixel of canvas to each pixel of the screen, through resizes and zooms. */
  #fit() {
    const pen = this.#pen;
    const { clientWidth: width, clientHeight: height } = pen.canvas;
    const hasThumbs = this.#touch?.available ?? false;
    const key = [width, height, devicePixelRatio, hasThumbs].join();
    if (this.#stage?.key === key) return this.#stage;

    const layout = layOut(width, height, hasThumbs);
    const sky = paintSky(layout, devicePixelRatio);
    Object.assign(pen.canvas, { width: sky.width, height: sky.height });
    pen.scale(sky.width / width, sky.height / height);
    pen.lineJoin = "round";
    pen.lineCap = "round";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    this.#stage = { key, layout, sky };
    return this.#stage;
  }
}
