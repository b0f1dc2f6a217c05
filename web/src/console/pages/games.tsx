import type { Board } from "@reprise/sdk";
import { Unloaded } from "../../site/components/notice.tsx";
import { useTitle } from "../../site/hooks/title.ts";
import type { GameReport } from "../api/calls.ts";
import { Action } from "../components/action.tsx";
import { Chip, Instant } from "../components/labels.tsx";
import { VerdictCounts } from "../components/verdict-counts.tsx";
import { describeBoard, shortVersion } from "../format.ts";
import { href } from "../routes.ts";
import { useAnswer, useCalls } from "../session.ts";

export function GamesPage() {
  const load = useAnswer((calls) => calls.games(), []);
  useTitle("Games");
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { games } = load.value;

  return (
    <div class="desk">
      <header class="page-head">
        <h1>Games</h1>
      </header>
      {games.map(({ name, title, boards, versions }) => (
        <section key={name} class="panel" aria-label={title}>
          <h2>{title}</h2>
          <div class="panels">
            <Boards game={name} boards={boards} />
            <Versions game={name} versions={versions} />
          </div>
        </section>
      ))}
      <p class="particulars">
        <code>reprise game publish</code> publishes a game or a new version of one, and{" "}
        <code>reprise game rollback</code> goes back.
      </p>
    </div>
  );
}

function Boards({ game, boards }: { game: string; boards: Board[] }) {
  return (
    <div>
      <h3 class="caption">Boards</h3>
      <ul class="rows">
        {boards.map((board) => (
          <li key={board.name}>
            <div>
              <a class="name" href={href.board(game, board.name)}>
                {board.name}
              </a>
              <p class="particulars">{describeBoard(board)}</p>
            </div>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Versions({ game, versions }: { game: string; versions: GameReport["versions"] }) {
  const calls = useCalls();
  return (
    <div>
      <h3 class="caption">Versions</h3>
      <ul class="rows">
        {versions.map(({ version, newest, published_at, retired_at, runs }) => (
          <li key={version}>
            <div>
              <code title={version}>{shortVersion(version)}</code>{" "}
              <Chip state={newest ? "newest" : retired_at ? "retired" : "playable"} />
              <p class="particulars">
                Published <Instant at={published_at} />
              </p>
              <VerdictCounts {...runs} />
            </div>
            {!newest && !retired_at && (
              <Action
                verb="Retire"
                question={`Retire version ${shortVersion(version)}?`}
                perform={(reason) => calls.retire(game, version, reason)}
              >
                It gives no more tickets, also to a challenge that is being played on it. The
                tickets that it gave and its replays keep working. Publishing it again brings it
                back.
              </Action>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
