import type { Manifest } from "./api/types.ts";

/** One instance of a game's module, as its view may see it. */
export interface Game {
  /** Frames played so far. */
  readonly frame: number;
  /** Whether a frame has ended the run. */
  readonly over: boolean;
  /** All that the module exports. Calling them must not change the simulation. */
  readonly exports: WebAssembly.Exports;
  /** One of the manifest's stats, as it is now. */
  stat(name: string): bigint;
  /** The words that the module's `reprise_draw` hands over. Valid until the next call. */
  scene(): Int32Array;
}

/** What a view script is given. */
export interface ViewContext {
  /** An empty, positioned element that fills the stage, at any aspect ratio. */
  root: HTMLElement;
  /** That of the version being shown. */
  manifest: Manifest;
  /** In a replay, `input` is never called. */
  mode: "play" | "replay";
  /** Asks the host to pause, as a gamepad's Start button would. */
  pause(): void;
}

/** One line of a game's instructions. */
export interface Control {
  /** The keyboard, if absent. */
  device?: "keyboard" | "touch" | "gamepad";
  /** What to press, such as `Space`. */
  keys: string;
  /** What that does, such as `Jump`. */
  action: string;
}

/** What a game brings besides its module: input, picture and sound. */
export interface View {
  /** For a module that draws through imports. They trap when called during a step. */
  imports?: WebAssembly.Imports;
  /** Shown by the host before play. */
  controls?: Control[];
  /** The next frame's input. A turn-based view gives `undefined` until there is a move. */
  input(): bigint | undefined;
  /** Called after each frame shown in sequence, so not while seeking: for sound and particles. */
  stepped?(game: Game, input: bigint): void;
  /** Called once per display frame, also while paused, before the start and after the end. */
  draw(game: Game): void;
  /** A new run, or a seek: drop particles and unread taps. */
  reset?(): void;
  /** The player turned the sound off, or on. */
  setMuted?(muted: boolean): void;
  /** Stop continuous sounds. */
  setPaused?(paused: boolean): void;
  /** The stage is going away. */
  dispose?(): void;
}

/** The default export of a view script. */
export type CreateView = (context: ViewContext) => View;
