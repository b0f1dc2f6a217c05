import type { Board, GameInfo } from "@reprise/sdk";
import { useEffect, useState } from "preact/hooks";
import { Notice, Unloaded } from "../../site/components/notice.tsx";
import { useLoad } from "../../site/hooks/load.ts";
import { useTitle } from "../../site/hooks/title.ts";
import { anyone, type BoardName } from "../api/calls.ts";
import { Entries } from "../board/entries.tsx";
import { PeriodTools } from "../board/period-tools.tsx";
import { Paged } from "../components/paged.tsx";
import { describeBoard } from "../format.ts";
import { href } from "../routes.ts";

export function BoardPage({ game, board, period }: BoardName & { period?: string }) {
  const load = useLoad(() => anyone.game(game), [game]);
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const found = load.value.boards.find(({ name }) => name === board);
  if (!found) return <Notice title="Not found">The game has no board of that name.</Notice>;
  return <LiveBoard game={load.value} board={found} period={period} />;
}

function LiveBoard({ game, board, period }: { game: GameInfo; board: Board; period?: string }) {
  const name = { game: game.name, board: board.name };
  const revision = useRevision(name, period);
  useTitle(`${game.title}: ${board.name}`);

  return (
    <div class="desk">
      <header class="page-head">
        <h1>{game.title}</h1>
      </header>
      <nav class="tabs" aria-label="Boards">
        {game.boards.map((other) => (
          <a
            key={other.name}
            href={href.board(game.name, other.name)}
            aria-current={other === board && "page"}
          >
            {other.name}
          </a>
        ))}
      </nav>
      <p class="lede">{describeBoard(board)}</p>
      <Paged revision={revision} ask={(calls, cursor) => calls.standings(name, { period, cursor })}>
        {(standings) => (
          <>
            {/* By its key, a period that turns closes a dialog that was meant for the last. */}
            <PeriodTools key={standings.period.start} {...{ name, board, standings }} />
            <Entries board={board} standings={standings} />
          </>
        )}
      </Paged>
    </div>
  );
}

/** Counts the times that the server says the board has changed. */
function useRevision({ game, board }: BoardName, period?: string): number {
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    const onChange = () => setRevision((count) => count + 1);
    return anyone.follow(game, board, { period, onChange });
  }, [game, board, period]);
  return revision;
}
