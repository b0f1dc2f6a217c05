import type { Manifest } from "@reprise/sdk";
import { AttemptButton, Terms } from "../challenge/terms.tsx";
import { NameForm } from "../components/name-form.tsx";
import { StatList } from "../components/stat-list.tsx";
import { formatStat, label, shownStats } from "../format.ts";
import { useRuns } from "../hooks/runs.ts";
import { href } from "../routes.ts";
import { Placings } from "../runs/placings.tsx";
import { DownloadRun, Standing } from "../runs/status.tsx";
import { Submission } from "../runs/submission.tsx";
import { boardFor } from "./board-for.ts";
import { MainButton, ReloadButton } from "./buttons.tsx";
import { OutlookNote } from "./outlook.tsx";
import type { Ended, Play } from "./phase.ts";

export function Result({
  manifest,
  ended,
  play,
}: {
  manifest: Manifest;
  ended: Ended;
  play: Play;
}) {
  const { recording, finished, crash, unsaved } = ended;
  const run = useRuns().find(({ id }) => id === ended.run.id);
  const verdict = run?.state === "accepted" ? run.verdict : undefined;
  const stats = verdict?.stats ?? recording.claimed;
  const board =
    manifest.boards.find(({ name }) => name === play.challenge) ??
    boardFor(manifest, verdict?.finished ?? finished, stats);
  const names = shownStats(manifest);
  const headline = names.find((name) => name === board?.stat) ?? names[0];
  // Where a board takes only finished runs, the end is a goal and not a defeat.
  const ending = board?.finished_only ? "Finished" : "Game over";
  const isHeld = run && !verdict && run.state !== "playing" && !("sending" in run && run.sending);

  return (
    <div class="screen result">
      <div>
        <h2 id="screen-title">{finished ? ending : "Run ended"}</h2>
        {crash && <p class="trouble">The game broke. {crash}</p>}
        {stats && headline && (
          <>
            <p class="headline">
              <strong>{formatStat(headline, stats[headline] ?? 0n)}</strong> {label(headline)}
            </p>
            <StatList names={names.filter((name) => name !== headline)} stats={stats} />
          </>
        )}
      </div>
      <div>
        <div class={`submission ${run?.state ?? ""}`} role="status">
          {ended.run.kind === "practice" ? (
            <p>That was practice, and is not ranked.</p>
          ) : unsaved ? (
            <p class="trouble">
              {unsaved} Keep this page open: the run is stored as soon as it can be.
            </p>
          ) : (
            <Submission run={run} />
          )}
        </div>
        <p class="standing" role="status">
          {verdict && <Standing verdict={verdict} manifest={manifest} />}
        </p>
        {verdict && <Placings verdict={verdict} manifest={manifest} />}
        <div class="actions">
          {crash ? (
            <ReloadButton />
          ) : play.challenge ? (
            <AttemptButton manifest={manifest} play={play} />
          ) : (
            <MainButton onClick={play.start}>
              {play.outlook.practice ? "Practise" : "Play again"}
            </MainButton>
          )}
          {verdict && (
            <a class="button" href={href.replay(verdict.id)}>
              Watch this run
            </a>
          )}
          {isHeld && <DownloadRun run={run} />}
        </div>
        {play.challenge ? (
          <Terms contest={play.contest} />
        ) : (
          (!verdict || play.outlook.practice) && <OutlookNote outlook={play.outlook} quiet />
        )}
        {verdict && <NameForm />}
      </div>
    </div>
  );
}
