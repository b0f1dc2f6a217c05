/** The player's things are cool colours, and whatever hunts the player is warm. */
export const COLOURS = {
  space: "#05060f",
  text: "#eef3ff",
  dim: "#8b97c2",
  ship: "#6ff3ff",
  flame: "#ffb454",
  rock: "#a9b4e8",
  bolt: "#ff4d6d",
  seeker: "#ff8a3d",
  gunner: "#ff5fa8",
  pulsar: "#d17bff",
  boss: "#ff4d6d",
  shield: "#5cb8ff",
  spread: "#6dffa8",
  rapid: "#ffe45c",
  nova: "#ffffff",
  life: "#6ff3ff",
} as const;

/** One of the colours above, at an opacity from 0 to 1. */
export function faded(colour: string, opacity: number): string {
  const alpha = Math.round(Math.min(1, Math.max(0, opacity)) * 255);
  return colour + alpha.toString(16).padStart(2, "0");
}
