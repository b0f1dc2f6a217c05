import type { Manifest, Placing, Verdict } from "@reprise/sdk";
import { inWords } from "../board/words.ts";
import { formatNumber, label } from "../format.ts";
import { href } from "../routes.ts";

/** In the manifest's order, and then those of boards that it does not have. */
export function placingsOf({ boards }: Verdict, manifest: Manifest): Placing[] {
  const listed = manifest.boards.flatMap(({ name }) =>
    boards.filter(({ board }) => board === name),
  );
  return [...new Set([...listed, ...boards])];
}

/** An attempt is for its challenge alone, and no other run is for a challenge. */
export function wasOffered({ reason }: Placing): boolean {
  return reason !== "challenge_run" && reason !== "not_this_challenge";
}

/** What each board made of a run, where there are several. */
export function Placings({ verdict, manifest }: { verdict: Verdict; manifest: Manifest }) {
  if (verdict.boards.length < 2) return null;
  return (
    <ul class="placings" aria-label="Boards">
      {placingsOf(verdict, manifest).map(({ board, standing, reason }) => (
        <li key={board}>
          <a
            class="board-name"
            href={href.board(manifest.name, board, { view: standing ? "around" : "top" })}
          >
            {label(board)}
          </a>
          {standing ? (
            <strong>#{formatNumber(standing.rank)}</strong>
          ) : (
            <span>
              {inWords(
                reason ?? "",
                manifest.boards.find(({ name }) => name === board),
              )}
            </span>
          )}
        </li>
      ))}
    </ul>
  );
}
