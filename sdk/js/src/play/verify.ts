import type { Stats } from "../api/types.ts";
import type { Take } from "../run.ts";
import { ReplayError } from "./errors.ts";
import { type Cartridge, GameInstance } from "./instance.ts";
import { Tape } from "./tape.ts";

/** What a tape comes to. */
export interface Outcome {
  /** How many were played. */
  frames: number;
  /** Whether the game ended, or else the player quit. */
  finished: boolean;
  /** Every stat, after the last frame. */
  stats: Stats;
}

/** Plays a whole tape at once. Unlike the server it meters no fuel: an endless loop hangs it. */
export async function verify(cartridge: Cartridge, take: Take): Promise<Outcome> {
  const tape = readTape(cartridge, take);
  const game = await GameInstance.start(cartridge, take.seed);
  while (game.frame < tape.frames) game.step(tape.input(game.frame));
  return { frames: game.frame, finished: game.over, stats: game.stats() };
}

export function readTape({ manifest }: Cartridge, { frames, tape }: Take): Tape {
  const cap = manifest.limits.max_frames;
  if (frames > cap) {
    throw new ReplayError("invalid_input", `${frames} frames is over this game's cap of ${cap}`);
  }
  return Tape.decode(tape, frames, manifest.input_bits);
}
