import type { Game, View } from "../view.ts";

/** A game in motion: a `Session` or a `ReplayPlayer`. */
export interface Playback {
  /** The instance to draw. */
  readonly game: Game;
  /** Plays the frames that are due at `now`, in milliseconds of a steady clock. */
  tick(now: number): void;
  /** Plays no more frames until it is resumed. */
  pause(): void;
}

/** The part of a `window` that the loop needs. */
export interface Display {
  /** Calls back before the next display frame. */
  requestAnimationFrame(callback: (now: number) => void): number;
  /** Takes such a request back. */
  cancelAnimationFrame(request: number): void;
  /** Says when the page is hidden. */
  document: Pick<EventTarget, "addEventListener" | "removeEventListener"> & { hidden: boolean };
}

/**
 * Ticks and draws once per display frame, and pauses when the tab is hidden. It runs until the
 * returned function is called, or the game or its view throws.
 */
export function runLoop(
  playback: Playback,
  view: Pick<View, "draw">,
  display: Display = window,
): () => void {
  let stopped = false;
  const frame = (now: number) => {
    playback.tick(now);
    view.draw(playback.game);
    if (!stopped) request = display.requestAnimationFrame(frame);
  };
  const pauseIfHidden = () => {
    if (display.document.hidden) playback.pause();
  };

  let request = display.requestAnimationFrame(frame);
  display.document.addEventListener("visibilitychange", pauseIfHidden);
  return () => {
    stopped = true;
    display.cancelAnimationFrame(request);
    display.document.removeEventListener("visibilitychange", pauseIfHidden);
  };
}
