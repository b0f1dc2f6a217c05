import type { Level } from "@reprise/sdk";
import { Icon } from "./icon.tsx";

export const LEVEL_MEANINGS: Record<Level, string> = {
  witnessed: "The server saw it being played, at the pace of the game.",
  online: "Its seed was drawn as it began, and it arrived as it ended.",
  offline: "Its seed was issued beforehand, or it arrived late.",
};

export function LevelBadge({ level }: { level: Level }) {
  return (
    <span class={`level ${level}`} title={LEVEL_MEANINGS[level]}>
      <Icon name={level} />
      <span>{level}</span>
    </span>
  );
}

export function Verified({ level }: { level: Level }) {
  return (
    <p class="verified">
      <span class="seal">
        <Icon name="check" /> Verified by replay
      </span>
      <LevelBadge level={level} />
    </p>
  );
}
