import type { Recording } from "../run.ts";
import type { View } from "../view.ts";
import { Checkpoints } from "./checkpoints.ts";
import { FixedStepClock } from "./clock.ts";
import type { GameInstance } from "./instance.ts";
import type { Playback } from "./loop.ts";
import { Stopwatch } from "./stopwatch.ts";
import { TapeWriter } from "./tape.ts";

type State = "playing" | "paused" | "ended";
type Controller = Pick<View, "input" | "stepped" | "setPaused">;

/** What a `Session` records besides the inputs. */
export interface SessionOptions {
  /** Notes the stats every so many frames, so that `reprise verify` can find a desync. */
  checkpointEvery?: number;
}

/** A live run: steps a fresh game at its own rate, and records every input. */
export class Session implements Playback {
  /** Called with each new `state`. */
  onChange: ((state: State) => void) | undefined;
  readonly #view: Controller;
  readonly #tape: TapeWriter;
  /** A turn-based game has neither. */
  readonly #clock: FixedStepClock | undefined;
  readonly #stopwatch: Stopwatch | undefined;
  readonly #checkpoints: Checkpoints | undefined;
  #state: State = "playing";

  constructor(
    readonly game: GameInstance,
    view: Controller,
    { checkpointEvery }: SessionOptions = {},
  ) {
    const { tick_rate, input_bits } = game.manifest;
    this.#view = view;
    this.#tape = new TapeWriter(input_bits);
    this.#clock = tick_rate ? new FixedStepClock(tick_rate) : undefined;
    this.#stopwatch = tick_rate ? new Stopwatch(tick_rate) : undefined;
    this.#checkpoints =
      checkpointEvery === undefined ? undefined : new Checkpoints(checkpointEvery);
    this.#checkpoints?.see(game);
  }

  /** It starts as `playing`, and `ended` is for good. */
  get state(): State {
    return this.#state;
  }

  tick(now: number): void {
    if (this.#state !== "ended") this.#stopwatch?.tick(now);
    if (this.#state !== "playing") return;
    const due = this.#clock?.advance(now) ?? 1;
    for (let played = 0; played < due && this.#state === "playing"; played++) {
      const input = this.#view.input() ?? (this.#clock ? 0n : undefined);
      if (input !== undefined) this.#step(BigInt.asUintN(this.#tape.inputBits, input));
    }
  }

  pause(): void {
    if (this.#state === "playing") this.#enter("paused");
  }

  /** Plays on after a pause. */
  resume(): void {
    if (this.#state === "paused") this.#enter("playing");
  }

  /** Ends the run here. What was played is a valid run, though not a finished one. */
  end(): void {
    if (this.#state !== "ended") this.#enter("ended");
  }

  /** The run so far, for `LiveRun.save` and `LiveRun.finish`. */
  recording(): Recording {
    const [timeline, checkpoints] = [this.#stopwatch?.timeline(), this.#checkpoints?.list()];
    return { ...this.inputs(), claimed: this.game.stats(), timeline, checkpoints };
  }

  /** Every frame that completed. This still holds after a trap, when the stats do not. */
  inputs(): Recording {
    return { frames: this.#tape.frames, tape: this.#tape.encode() };
  }

  #step(input: bigint): void {
    const { game } = this;
    game.step(input);
    this.#tape.push(input);
    this.#stopwatch?.frame();
    this.#checkpoints?.see(game);
    this.#view.stepped?.(game, input);
    if (game.over || game.frame >= game.manifest.limits.max_frames) this.end();
  }

  #enter(state: State): void {
    this.#state = state;
    this.#clock?.stop();
    // A game that is over plays out its last sounds.
    if (!this.game.over) this.#view.setPaused?.(state !== "playing");
    this.onChange?.(state);
  }
}
