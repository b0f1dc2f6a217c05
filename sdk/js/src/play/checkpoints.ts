import type { Checkpoint } from "../run.ts";
import type { GameInstance } from "./instance.ts";

/** Over two hours of six stats a second, and at most a third of the largest replay file. */
export const MAX_CHECKPOINT_VALUES = 50_000;

/** Notes a game's stats every so many frames, and half as often whenever it is full. */
export class Checkpoints {
  #kept: Checkpoint[] = [];
  #every: number;

  constructor(every: number) {
    if (!Number.isSafeInteger(every) || every < 1) {
      throw new RangeError(`checkpointEvery is ${every}; it must be a whole number from 1 up`);
    }
    this.#every = every;
  }

  see(game: GameInstance): void {
    if (game.frame % this.#every !== 0) return;
    this.#kept.push({ frames: game.frame, stats: game.stats() });
    if (this.#kept.length * game.manifest.stats.length <= MAX_CHECKPOINT_VALUES) return;
    this.#every *= 2;
    this.#kept = this.#kept.filter(({ frames }) => frames % this.#every === 0);
  }

  list(): Checkpoint[] {
    return [...this.#kept];
  }
}
