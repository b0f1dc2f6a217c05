import type { Speaker } from "../../shared/speaker.ts";
import { BOOSTED, CRASHED, FRAMES_PER_SECOND, type Race, SLIDING } from "./scene.ts";

const FRAMES_PER_PURR = 6;

export function playSounds(speaker: Speaker, race: Race, before: Race | undefined): void {
  const { frame, events } = race;
  const beep = (hertz: number, seconds: number, delay = 0) =>
    speaker.play({ voice: "square", hertz: [hertz, hertz], seconds, gain: 0.15, delay });

  if (frame === 0) beep(880, 0.5);
  else if (frame < 0 && (!before || frame % FRAMES_PER_SECOND === 0)) beep(440, 0.2);
  if (frame > 0 && frame % FRAMES_PER_PURR === 0) {
    const hertz = 45 + 1.6 * Math.hypot(...race.velocity);
    speaker.play({ voice: "sawtooth", hertz: [hertz, hertz], seconds: 0.35, gain: 0.07 });
  }
  speaker.setEngine((events & SLIDING) !== 0);
  if (events & BOOSTED)
    speaker.play({ voice: "noise", hertz: [500, 5000], seconds: 0.7, gain: 0.5 });
  if (events & CRASHED)
    speaker.play({ voice: "noise", hertz: [1400, 90], seconds: 0.35, gain: 0.9 });
  if (!before) return;
  if (Math.floor(race.charge) > Math.floor(before.charge)) beep(500 + 250 * race.charge, 0.1);
  if (race.lapsDone > before.lapsDone) {
    for (const [nth, hertz] of [660, 880, 1320].entries()) beep(hertz, 0.25, nth * 0.09);
  }
}
