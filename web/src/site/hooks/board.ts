import type { BoardPage, Entry, Page } from "@reprise/sdk";
import { client } from "../server.ts";
import { type Load, useLoad } from "./load.ts";
import { usePlayer } from "./player.tsx";
import { useAcceptedCount } from "./submissions.ts";

interface BoardView extends BoardPage {
  /** The cursor that this page was asked for by. */
  cursor?: string;
  /** The player's entry, when it is on another page. */
  own?: Entry;
}

/** A page of a board, which follows the player's runs and name. */
export function useBoard(game: string, board: string, { limit, cursor }: Page): Load<BoardView> {
  const { player } = usePlayer();
  const accepted = useAcceptedCount();
  return useLoad(async () => {
    const page = await client.board(game, board, { limit, cursor });
    const isWholeBoard = !cursor && !page.next;
    const isListed = page.entries.some((entry) => entry.player.id === player?.id);
    if (!player || isWholeBoard || isListed) return { ...page, cursor };
    return { ...page, cursor, own: await client.standing(game, board, player.id) };
  }, [game, board, limit, cursor, player?.id, player?.name, accepted]);
}
