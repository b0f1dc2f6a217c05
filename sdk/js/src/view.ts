import type { Manifest } from "./api/types.ts";

/** One instance of a game's module, as its view may see it. */
export interface Game {
  /** Frames played so far. */
  readonly frame: number;
  readonly over: boolean;
  readonly exports: WebAssembly.Exports;
  stat(name: string): bigint;
  /** The words that the module's `reprise_draw` hands over. Valid until the next call. */
  scene(): Int32Array;
}

export interface ViewContext {
  /** An empty, positioned element that fills the stage, at any aspect ratio. */
  root: HTMLElement;
  manifest: Manifest;
  mode: "play" | "replay";
  /** Asks the host to pause, as a gamepad's Start button would. */
  pause(): void;
}

export interface Control {
  /** The keyboard, if absent. */
  device?: "keyboard" | "touch" | "gamepad";
  keys: string;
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
  setMuted?(muted: boolean): void;
  /** Stop continuous sounds. */
  setPaused?(paused: boolean): void;
  dispose?(): void;
}

/** The default export of a view script. */
export type CreateView = (context: ViewContext) => View;
