import type { Take } from "../run.ts";
import type { View } from "../view.ts";
import { FixedStepClock } from "./clock.ts";
import { type Cartridge, GameInstance } from "./instance.ts";
import type { Playback } from "./loop.ts";
import type { Tape } from "./tape.ts";
import { readTape } from "./verify.ts";

const MOVES_PER_SECOND = 2;
/** Half a display frame of seeking, and then the page has its turn. */
const SLICE_MS = 8;
const FRAMES_PER_CLOCK_READ = 64;

type Audience = Pick<View, "stepped" | "reset" | "setPaused">;

interface Scheduler {
  now(): number;
  yield(): Promise<void>;
}

const eventLoop: Scheduler = {
  now: () => performance.now(),
  yield: () => new Promise((resume) => setTimeout(resume)),
};

/** Frames a second at which a replay plays at normal speed. */
function replayRate({ tick_rate }: Cartridge["manifest"]): number {
  return tick_rate ?? MOVES_PER_SECOND;
}

/** Shows a recorded run. Nothing but inputs is stored, so seeking back replays from the start. */
export class ReplayPlayer implements Playback {
  /** A multiple of the game's own rate. */
  speed = 1;
  readonly #restart: () => Promise<GameInstance>;
  readonly #tape: Tape;
  readonly #view: Audience;
  readonly #scheduler: Scheduler;
  readonly #clock = new FixedStepClock(0);
  #game: GameInstance;
  #paused = false;
  #target = 0;
  #seeking: Promise<void> | undefined;

  private constructor(
    game: GameInstance,
    restart: () => Promise<GameInstance>,
    tape: Tape,
    view: Audience,
    scheduler: Scheduler,
  ) {
    this.#game = game;
    this.#restart = restart;
    this.#tape = tape;
    this.#view = view;
    this.#scheduler = scheduler;
  }

  /** Starts a take from its first frame. A malformed tape is a `ReplayError`. */
  static async open(
    cartridge: Cartridge,
    take: Take,
    view: Audience = {},
    scheduler = eventLoop,
  ): Promise<ReplayPlayer> {
    const tape = readTape(cartridge, take);
    const restart = () => GameInstance.start(cartridge, take.seed);
    return new ReplayPlayer(await restart(), restart, tape, view, scheduler);
  }

  get game(): GameInstance {
    return this.#game;
  }

  /** The frame on show, or the one being sought. */
  get position(): number {
    return this.#seeking ? this.#target : this.#game.frame;
  }

  /** It also pauses itself, at the end of the tape. */
  get paused(): boolean {
    return this.#paused;
  }

  tick(now: number): void {
    if (this.#paused || this.#seeking) return;
    const game = this.#game;
    this.#clock.rate = replayRate(game.manifest) * this.speed;
    const until = Math.min(game.frame + this.#clock.advance(now), this.#tape.frames);
    while (game.frame < until) {
      const input = this.#tape.input(game.frame);
      game.step(input);
      this.#view.stepped?.(game, input);
    }
    if (game.frame === this.#tape.frames) this.pause();
  }

  pause(): void {
    this.#paused = true;
    this.#clock.stop();
    if (!this.#game.over) this.#view.setPaused?.(true);
  }

  /** Plays on from `position`. */
  resume(): void {
    this.#paused = false;
    this.#view.setPaused?.(false);
  }

  /** Resolves on arrival. A later seek takes over from one that is still under way. */
  seek(frame: number): Promise<void> {
    this.#target = Math.min(Math.max(Math.round(frame) || 0, 0), this.#tape.frames);
    this.#seeking ??= this.#travel();
    return this.#seeking;
  }

  async #travel(): Promise<void> {
    try {
      do {
        await this.#scheduler.yield();
        if (this.#target < this.#game.frame) this.#game = await this.#restart();
        this.#playSlice();
      } while (this.#game.frame !== this.#target);
      this.#clock.stop();
      this.#view.reset?.();
    } finally {
      this.#seeking = undefined;
    }
  }

  #playSlice(): void {
    const game = this.#game;
    const deadline = this.#scheduler.now() + SLICE_MS;
    while (game.frame < this.#target) {
      game.step(this.#tape.input(game.frame));
      if (game.frame % FRAMES_PER_CLOCK_READ === 0 && this.#scheduler.now() > deadline) return;
    }
  }
}
