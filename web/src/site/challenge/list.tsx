import type { Manifest } from "@reprise/sdk";
import { label } from "../format.ts";
import { href } from "../routes.ts";
import { useContest } from "./contest.ts";
import { Terms } from "./terms.tsx";

/** A game's challenges, beside its stage. */
export function Challenges({ manifest, except }: { manifest: Manifest; except?: string }) {
  const boards = manifest.boards.filter(({ name, challenge }) => challenge && name !== except);
  if (boards.length === 0) return null;
  return (
    <section class="challenges" aria-label="Challenges">
      <h2>Challenges</h2>
      {boards.map(({ name }) => (
        <Item key={name} game={manifest.name} board={name} />
      ))}
    </section>
  );
}

function Item({ game, board }: { game: string; board: string }) {
  const contest = useContest(game, board);
  const [to, text] = contest?.obstacle
    ? [href.board(game, board), "Board"]
    : [href.challenge(game, board), "Take part"];
  return (
    <article>
      <h3 class="board-name">{label(board)}</h3>
      <a class="button" href={to} aria-label={`${text}: ${label(board)}`}>
        {text}
      </a>
      <Terms contest={contest} dated />
    </article>
  );
}
