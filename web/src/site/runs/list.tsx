import type { Manifest, Run } from "@reprise/sdk";
import { Age } from "../components/age.tsx";
import { LevelBadge } from "../components/level.tsx";
import { formatFrames, formatStat, label, shownStats } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { knownManifest } from "../library.ts";
import { href } from "../routes.ts";
import { reprise } from "../server.ts";
import { DownloadRun, Explanation, Standing } from "./status.tsx";

/** `brief` leaves out all but each run's first line and rank. */
export function RunList({ runs, brief = false }: { runs: Run[]; brief?: boolean }) {
  return (
    <ul class="runs">
      {runs.map((run) => (
        <Item key={run.id} run={run} brief={brief} />
      ))}
    </ul>
  );
}

function Item({ run, brief }: { run: Run; brief: boolean }) {
  const load = useLoad(() => knownManifest(run.game, run.version), []);
  const manifest = load.state === "loaded" ? load.value : undefined;
  return (
    <li data-state={run.state}>
      <Summary run={run} manifest={manifest} />
      <span class="state" role="status">
        {stateName(run)}
      </span>
      {run.state === "accepted" && (
        <p class="outcome">
          <LevelBadge level={run.verdict.level} />
          <span>{manifest && <Standing verdict={run.verdict} manifest={manifest} past />}</span>
          {!brief && <a href={href.replay(run.id)}>Watch</a>}
        </p>
      )}
      {!brief && run.state !== "accepted" && run.state !== "playing" && (
        <>
          <p class="explanation">
            <Explanation run={run} />
          </p>
          <Actions run={run} />
        </>
      )}
    </li>
  );
}

function stateName(run: Run): string {
  if (run.state !== "accepted") return run.state;
  return run.verdict.boards.some(({ standing }) => standing) ? "ranked" : "verified";
}

function Summary({ run, manifest }: { run: Run; manifest?: Manifest }) {
  const [stat] = manifest ? shownStats(manifest) : [];
  const stats = run.state === "accepted" ? run.verdict.stats : run.claimed;
  const [name, value] = stat && stats ? [stat, stats[stat] ?? 0n] : ["frames", run.frames];
  return (
    <div>
      <h3>
        <span class="figure">{formatStat(name, value)}</span> {label(name)}
      </h3>
      <p class="particulars">
        {manifest
          ? `${manifest.title} · ${formatFrames(run.frames, manifest.tick_rate)}`
          : run.game}
        {" · "}
        <Age at={run.startedAt} />
      </p>
    </div>
  );
}

function Actions({ run }: { run: Run }) {
  const discard = () => {
    if (confirm("Discard this run? It cannot be brought back.")) void reprise.runs.discard(run.id);
  };
  const send = () => (run.state === "expired" ? reprise.runs.revive(run.id) : reprise.sendNow());
  return (
    <div class="links">
      {run.state !== "refused" && (
        <button type="button" class="link" onClick={send}>
          {run.state === "expired" ? "Send anyway" : "Send now"}
        </button>
      )}
      <DownloadRun run={run} look="link" />
      <button type="button" class="link" onClick={discard}>
        Discard
      </button>
    </div>
  );
}
