// Acts out the moves that the module has already made. It never holds the player up: the further
// behind it is, the faster it goes.

import type { Speaker } from "../../shared/speaker.ts";
import type { Beat } from "./scene.ts";

const SECONDS = { fall: 0.2, fuse: 0.26, rise: 0.3 };
const BURST_SECONDS = 0.9;
/** Semitones up a pentatonic scale, a step for each link of a chain. */
const CHIMES = [0, 2, 4, 7, 9, 12, 14, 16, 19];

export interface Burst {
  cell: number;
  tile: number;
  /** Only one burst of a beat has one. */
  caption?: string;
  /** From 0 to 1. */
  age: number;
}

export class Theatre {
  /** How far the present beat has come, from 0 to 1. */
  progress = 0;
  bursts: Burst[] = [];
  readonly #speaker: Speaker;
  #moves: Beat[][] = [];
  #lastTime = performance.now();

  constructor(speaker: Speaker) {
    this.#speaker = speaker;
  }

  get beat(): Beat | undefined {
    return this.#moves[0]?.[0];
  }

  /** Scored, but not shown yet. */
  get pointsToCome(): number {
    return this.#moves.flat().reduce((sum, { points }) => sum + points, 0);
  }

  add(story: Beat[]): void {
    if (story.length > 0) this.#moves.push(story);
  }

  clear(): void {
    [this.#moves, this.bursts, this.progress] = [[], [], 0];
  }

  advance(): void {
    const now = performance.now();
    const seconds = (now - this.#lastTime) / 1000;
    this.#lastTime = now;
    for (const burst of this.bursts) burst.age += seconds / BURST_SECONDS;
    this.bursts = this.bursts.filter(({ age }) => age < 1);

    if (this.beat) this.progress += (seconds * this.#moves.length ** 2) / SECONDS[this.beat.kind];
    for (; this.beat && this.progress >= 1; this.progress -= 1) {
      this.#end(this.beat);
      this.#moves[0]?.shift();
      this.#moves = this.#moves.filter((beats) => beats.length > 0);
    }
    if (!this.beat) this.progress = 0;
  }

  #end({ kind, chain, points, tiles, shifts }: Beat): void {
    const speaker = this.#speaker;
    if (kind === "fall")
      speaker.play({ voice: "sine", hertz: [220, 90], seconds: 0.12, gain: 0.5 });
    if (kind === "rise") speaker.play({ voice: "noise", hertz: [300, 60], seconds: 0.5, gain: 1 });
    if (kind !== "fuse") return;
    const hertz = 523 * 2 ** ((CHIMES[chain - 1] ?? 21) / 12);
    speaker.play({ voice: "triangle", hertz: [hertz, hertz], seconds: 0.6, gain: 0.5 });

    const targets = new Set(shifts.flatMap((shift, cell) => (shift ? [cell + shift] : [])));
    const caption = chain > 1 ? `+${points} CHAIN ${chain}` : `+${points}`;
    for (const [nth, cell] of [...targets].entries()) {
      this.bursts.push({
        cell,
        tile: (tiles[cell] ?? 0) + 1,
        caption: nth ? undefined : caption,
        age: 0,
      });
    }
  }
}
