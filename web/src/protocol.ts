// What the page and its stage say to each other. The stage runs a game's own script, so the page
// believes only what fits `stageEvent`.

import {
  MAX_CHECKPOINT_VALUES,
  MAX_LAPS,
  MAX_PAUSES,
  type Manifest,
  type Take,
} from "@reprise/sdk";
import * as v from "valibot";

/** The page's first message, which carries the port for all the others. */
export interface StageSetup {
  manifest: Manifest;
  module: ArrayBuffer;
  /** The source of its view script. */
  view: string;
  /** The run to show. Without one, the stage is for playing. */
  replay?: Take;
}

export type StageCommand =
  | { type: "start"; seed: string }
  | { type: "pause" }
  | { type: "resume" }
  | { type: "end" }
  | { type: "mute"; muted: boolean }
  | { type: "seek"; frame: number }
  | { type: "speed"; speed: number };

export const DEVICES = ["keyboard", "touch", "gamepad"] as const;

/** The base64 of the contract's longest tape, 8 MiB. */
const MAX_TAPE_LENGTH = 11_184_812;
const MAX_CONTROLS = 24;

const textUpTo = (length: number) =>
  v.pipe(
    v.string(),
    v.transform((text) => text.slice(0, length)),
  );
const frame = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const stats = v.record(
  v.string(),
  v.pipe(v.bigint(), v.minValue(-(2n ** 63n)), v.maxValue(2n ** 63n - 1n)),
);
const controls = v.pipe(
  v.array(
    v.object({ device: v.optional(v.picklist(DEVICES)), keys: textUpTo(40), action: textUpTo(60) }),
  ),
  v.transform((list) => list.slice(0, MAX_CONTROLS)),
);
const whole = v.pipe(frame, v.maxValue(2 ** 32 - 1));
const timeline = v.object({
  pauses: v.exactOptional(
    v.pipe(v.array(v.object({ after: whole, millis: whole })), v.maxLength(MAX_PAUSES)),
  ),
  timings: v.exactOptional(
    v.object({ lap_frames: whole, millis: v.pipe(v.array(whole), v.maxLength(MAX_LAPS)) }),
  ),
});
const checkpoints = v.pipe(
  v.array(v.object({ frames: whole, stats })),
  v.maxLength(MAX_CHECKPOINT_VALUES),
);
const recording = v.object({
  frames: frame,
  tape: v.pipe(v.string(), v.maxLength(MAX_TAPE_LENGTH)),
  claimed: v.optional(stats),
  timeline: v.fallback(v.optional(timeline), undefined),
  checkpoints: v.fallback(v.optional(checkpoints), undefined),
});

export const stageEvent = v.variant("type", [
  v.object({ type: v.literal("ready"), controls }),
  v.object({ type: v.literal("paused") }),
  v.object({ type: v.literal("mute-key") }),
  v.object({ type: v.literal("so-far"), recording }),
  v.object({ type: v.literal("ended"), recording, finished: v.boolean() }),
  v.object({ type: v.literal("progress"), frame, paused: v.boolean(), stats }),
  v.object({ type: v.literal("failed"), message: textUpTo(300), recording: v.optional(recording) }),
]);

export type StageEvent = v.InferOutput<typeof stageEvent>;
