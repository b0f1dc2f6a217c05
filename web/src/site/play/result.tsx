import type { Board, Manifest, Verdict } from "@reprise/sdk";
import { NameForm } from "../components/name-form.tsx";
import { StatList } from "../components/stat-list.tsx";
import { SubmissionStatus } from "../components/submission.tsx";
import { formatNumber, label, shownStats } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { usePlayer } from "../hooks/player.tsx";
import { useSubmissions } from "../hooks/submissions.ts";
import { href } from "../routes.ts";
import { client } from "../server.ts";
import { boardFor } from "./board-for.ts";
import { MainButton, ReloadButton } from "./buttons.tsx";
import type { Phase } from "./phase.ts";

interface Props {
  manifest: Manifest;
  ended: Extract<Phase, { is: "ended" }>;
  playAgain(): void;
}

export function Result({ manifest, ended: { run, finished, crash }, playAgain }: Props) {
  const submission = useSubmissions().find((candidate) => candidate.run === run);
  const verdict = submission?.state === "accepted" ? submission.verdict : undefined;
  const stats = verdict?.stats ?? run.claimed;
  const board = boardFor(manifest, verdict?.finished ?? finished, stats);
  const names = shownStats(manifest);
  const headline = names.find((name) => name === board?.stat) ?? names[0];

  return (
    <div class="screen result">
      <div>
        <h2 id="screen-title">{finished ? "Game over" : "Run ended"}</h2>
        {crash && <p class="trouble">The game broke. {crash}</p>}
        {stats && headline && (
          <>
            <p class="headline">
              <strong>{formatNumber(stats[headline] ?? 0n)}</strong> {label(headline)}
            </p>
            <StatList names={names.filter((name) => name !== headline)} stats={stats} />
          </>
        )}
      </div>
      <div>
        {submission && <SubmissionStatus submission={submission} />}
        <p class="standing" role="status">
          {verdict && board && <Standing game={manifest.name} board={board} verdict={verdict} />}
          {verdict && !board && "No board takes this run."}
        </p>
        <div class="actions">
          {crash ? <ReloadButton /> : <MainButton onClick={playAgain}>Play again</MainButton>}
          {verdict && (
            <a class="button" href={href.replay(verdict.id)}>
              Watch this run
            </a>
          )}
        </div>
        {verdict && <NameForm />}
      </div>
    </div>
  );
}

function Standing({ game, board, verdict }: { game: string; board: Board; verdict: Verdict }) {
  const { player } = usePlayer();
  const load = useLoad(
    async () => player && client.standing(game, board.name, player.id),
    [player?.id, verdict.id],
  );
  const entry = load.state === "loaded" && load.value;
  if (!entry) return null;
  const rank = <strong>rank {formatNumber(entry.rank)}</strong>;
  return entry.run === verdict.id ? (
    <>Your best run takes {rank}.</>
  ) : (
    <>
      Your best, {formatNumber(entry.value)}, holds {rank}.
    </>
  );
}
