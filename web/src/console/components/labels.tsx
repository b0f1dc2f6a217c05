import type { Player } from "@reprise/sdk";
import type { RunReport } from "../api/calls.ts";
import { formatInstant } from "../format.ts";
import { href } from "../routes.ts";

export function PlayerLink({ player }: { player: Player }) {
  return (
    <a class="name" href={href.player(player.id)}>
      <bdi>{player.name}</bdi>
    </a>
  );
}

export function Instant({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {formatInstant(at)}
    </time>
  );
}

export function Chip({ state }: { state: string }) {
  return <span class={`chip ${state}`}>{state}</span>;
}

/** A banned player's run is on no board, whatever its own status. */
export function RunChip({ run }: { run: RunReport }) {
  if (!run.accepted) return <Chip state="rejected" />;
  const { status } = run.accepted;
  return <Chip state={run.banned && status !== "hidden" ? "banned" : status} />;
}
