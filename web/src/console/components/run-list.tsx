import { Icon } from "../../site/components/icon.tsx";
import { formatStat, label, sentence, shownStats } from "../../site/format.ts";
import { useLoad } from "../../site/hooks/load.ts";
import type { RunReport } from "../api/calls.ts";
import { manifestOf } from "../api/manifests.ts";
import { counted } from "../format.ts";
import { href } from "../routes.ts";
import { Flags } from "../run/flags.tsx";
import { Instant, PlayerLink, RunChip } from "./labels.tsx";

export function RunList({ runs, showPlayers }: { runs: RunReport[]; showPlayers?: boolean }) {
  return (
    <ul class="rows" aria-label="Runs">
      {runs.map((run) => (
        <li key={run.id}>
          <div>
            <h3>
              {showPlayers && <PlayerLink player={run.player} />}
              <Result run={run} />
              <RunChip run={run} />
            </h3>
            <p class="particulars">
              {run.game}
              {run.challenge && `, challenge ${run.challenge}`} · {counted(run.frames, "frame")} ·{" "}
              <Instant at={run.arrived_at} />
            </p>
          </div>
          {run.accepted && (
            <a class="button" href={href.run(run.id)}>
              <Icon name="play" />
              Watch
            </a>
          )}
          {run.rejected && <p class="trouble">{sentence(run.rejected.detail)}</p>}
          <Flags flags={run.flags} />
        </li>
      ))}
    </ul>
  );
}

/** Stats come sorted by name, so only the manifest knows which is the game's first. */
function Result({ run }: { run: RunReport }) {
  const load = useLoad(() => manifestOf(run), [run.version]);
  const [stat = ""] = load.state === "loaded" ? shownStats(load.value) : [];
  const value = run.accepted?.stats[stat];
  if (value === undefined) return null;
  return (
    <span class="result">
      {label(stat)} <strong>{formatStat(stat, value)}</strong>
    </span>
  );
}
