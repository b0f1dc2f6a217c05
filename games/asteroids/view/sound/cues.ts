import type { Note } from "../../../shared/synth.ts";
import type { GameEvent } from "../scene.ts";

/** What an event sounds like. */
export function notesFor({ happening, value }: GameEvent): Note[] {
  switch (happening) {
    case "fired":
      return [slide("square", 920, 240, 0.09, 0.07)];
    case "enemyFired":
      return [slide("sawtooth", 330, 140, 0.16, 0.1)];
    case "arrived":
      return [slide("sine", 180, 760, 0.35, 0.2)];
    case "rockBroke":
      return blast(0.1 + value / 35, 14_000 / value);
    case "enemyHit":
      return [slide("triangle", 1400, 700, 0.06, 0.25)];
    case "enemyDied":
      return [...blast(0.5, 2400), slide("square", 500, 60, 0.3, 0.14)];
    case "bossDied":
      return [...blast(2, 1800), ...tune([392, 523, 659, 784, 1047], 0.13)];
    case "collected":
      return tune([660, 880, 1320], 0.06);
    case "nova":
      return blast(1.2, 6000);
    case "shieldBroke":
      return [slide("sawtooth", 1200, 150, 0.35, 0.25)];
    case "shipDied":
      return [...blast(1.3, 2200), slide("sawtooth", 320, 35, 1, 0.3)];
    case "respawned":
      return [slide("triangle", 220, 880, 0.4, 0.3)];
    case "extraLife":
      return tune([784, 988, 1175, 1568], 0.09);
    case "waveBegan": {
      const hasBoss = value !== 0;
      return hasBoss ? tune([220, 156, 220, 156], 0.28) : tune([392, 523, 784], 0.11);
    }
    case "scored":
      return [];
  }
}

function slide(
  voice: Note["voice"],
  from: number,
  to: number,
  seconds: number,
  gain: number,
): Note {
  return { voice, hertz: [from, to], seconds, gain };
}

function blast(seconds: number, brightness: number): Note[] {
  return [slide("noise", brightness, 90, seconds, 0.7), slide("sine", 120, 35, seconds, 0.4)];
}

function tune(pitches: number[], beat: number): Note[] {
  return pitches.map((pitch, index) => ({
    ...slide("triangle", pitch, pitch, beat * 3, 0.35),
    delay: index * beat,
  }));
}
