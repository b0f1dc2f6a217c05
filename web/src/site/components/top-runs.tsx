import type { Board } from "@reprise/sdk";
import { sentence } from "../format.ts";
import { useBoard } from "../hooks/board.ts";
import { href } from "../routes.ts";
import { LastSeen } from "./age.tsx";
import { Entries } from "./entries.tsx";
import { Busy } from "./notice.tsx";

const TOP = 10;

/** The head of a board, beside a stage. */
export function TopRuns({ game, board }: { game: string; board: Board }) {
  const load = useBoard(game, board.name, { limit: TOP });
  return (
    <section class="paper" aria-label="Top runs">
      <header>
        <h2>Top runs</h2>
        <a href={href.board(game, board.name)}>Full board</a>
      </header>
      {load.state === "loading" && <Busy>Loading</Busy>}
      {load.state === "loaded" && <LastSeen at={load.value.seenAt} />}
      {load.state === "loaded" && <Entries board={board} {...load.value} />}
      {load.state === "failed" && (
        <p class="empty">
          {sentence(load.error)}{" "}
          <button type="button" class="link" onClick={load.retry}>
            Reload the board
          </button>
        </p>
      )}
    </section>
  );
}
