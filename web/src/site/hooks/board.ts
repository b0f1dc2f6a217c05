import type { BoardPage, Entry, Page } from "@reprise/sdk";
import { recall } from "../last-seen.ts";
import { client } from "../server.ts";
import { type Load, useLoad } from "./load.ts";
import { useOnline } from "./online.ts";
import { usePlayer } from "./player.tsx";
import { useAcceptedRuns } from "./runs.ts";

interface BoardView extends BoardPage {
  /** The cursor that this page was asked for by. */
  cursor?: string;
  /** The player's entry, when it is on another page. */
  own?: Entry;
  /** When it was last seen, if the server cannot show it now. */
  seenAt?: number;
}

/** A page of a board, which follows the player's runs and name. Only a first page is kept. */
export function useBoard(game: string, board: string, page: Page): Load<BoardView> {
  const { limit, cursor, level } = page;
  const { player } = usePlayer();

  async function fetchPage(): Promise<BoardView> {
    const shown = await client.board(game, board, page);
    const isWholeBoard = !cursor && !shown.next;
    const isListed = shown.entries.some((entry) => entry.player.id === player?.id);
    if (!player || isWholeBoard || isListed) return { ...shown, cursor };
    return { ...shown, cursor, own: await client.standing(game, board, player.id, { level }) };
  }

  async function firstPage(): Promise<BoardView> {
    const { value, seenAt } = await recall(`board ${game} ${board} ${limit} ${level}`, fetchPage);
    return { ...value, seenAt };
  }

  const changes = [player?.id, player?.name, useAcceptedRuns(), useOnline()];
  return useLoad(cursor ? fetchPage : firstPage, [game, board, limit, cursor, level, ...changes]);
}
