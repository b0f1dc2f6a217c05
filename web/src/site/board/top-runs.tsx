import type { Board } from "@reprise/sdk";
import { LastSeen } from "../components/age.tsx";
import { Busy } from "../components/notice.tsx";
import { sentence } from "../format.ts";
import { href } from "../routes.ts";
import type { Choice } from "./choice.ts";
import { Entries } from "./entries.tsx";
import { usePulse } from "./live.ts";
import { useReading } from "./reading.ts";

const TOP: Choice = { view: "top", limit: 10, players: [] };

/** The head of a board, beside a stage. It keeps `still` so as to take nothing from a run. */
export function TopRuns({ game, board, still }: { game: string; board: Board; still?: boolean }) {
  const load = useReading({ game, board, choice: TOP }, usePulse(game, board.name, TOP, still));
  return (
    <section class="paper" aria-label="Top runs">
      <header>
        <h2>Top runs</h2>
        <a href={href.board(game, board.name)}>Full board</a>
      </header>
      {load.state === "loading" && <Busy>Loading</Busy>}
      {load.state === "loaded" && <LastSeen at={load.value.seenAt} />}
      {load.state === "loaded" && <Entries board={board} reading={load.value.value} narrow />}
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
