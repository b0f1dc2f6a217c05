import type { Manifest } from "@reprise/sdk";
import { LevelBadge } from "../../site/components/level.tsx";
import { StatList } from "../../site/components/stat-list.tsx";
import { formatFrames, formatNumber, sentence, shownStats } from "../../site/format.ts";
import type { RunReport } from "../api/calls.ts";
import { BanOrUnban } from "../components/ban.tsx";
import { Instant, PlayerLink, RunChip } from "../components/labels.tsx";
import { shortVersion } from "../format.ts";
import { href } from "../routes.ts";
import { Flags } from "./flags.tsx";
import { Rulings } from "./rulings.tsx";

/** All that is known of a run, and what can be done about it. */
export function Dossier({ run, manifest }: { run: RunReport; manifest: Manifest }) {
  const { accepted, rejected } = run;
  return (
    <section class="certificate" aria-label="Run">
      <p class="verified">
        <RunChip run={run} />
        {accepted && <LevelBadge level={accepted.level} />}
      </p>
      <h2>
        <PlayerLink player={run.player} />
      </h2>
      <p>
        {formatFrames(run.frames, manifest.tick_rate)}
        {accepted && (accepted.finished ? ", played to the end" : ", ended early")}
      </p>
      {accepted && <StatList names={shownStats(manifest)} stats={accepted.stats} />}
      {rejected && <p class="trouble">{sentence(rejected.detail)}</p>}
      <Flags flags={run.flags} />
      <div class="actions">
        <Rulings run={run} />
        <BanOrUnban player={run.player} banned={run.banned} />
      </div>
      <dl class="record">
        <dt>Arrived</dt>
        <dd>
          <Instant at={run.arrived_at} />
        </dd>
        <dt>Boards</dt>
        <dd>
          <Placings run={run} />
        </dd>
        <dt>Version</dt>
        <dd>
          <code title={run.version}>{shortVersion(run.version)}</code>
        </dd>
        <dt>Id</dt>
        <dd>
          <code>{run.id}</code>
        </dd>
      </dl>
    </section>
  );
}

function Placings({ run }: { run: RunReport }) {
  const boards =
    run.accepted?.boards.filter((it) => it.standing || it.reason === "held_for_review") ?? [];
  if (boards.length === 0) return <>None took it</>;
  return boards.map(({ board, standing }) => (
    <p key={board}>
      <a href={href.board(run.game, board, run.issued_at)}>{board}</a>:{" "}
      {standing ? `rank ${formatNumber(standing.rank)}` : "held"} on arrival
    </p>
  ));
}
