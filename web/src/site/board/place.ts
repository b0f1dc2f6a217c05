import type { Board } from "@reprise/sdk";
import { href } from "../routes.ts";
import type { Choice } from "./choice.ts";

/** A board, and the part of it that is on show. */
export interface Place {
  game: string;
  board: Board;
  choice: Choice;
}

/** A cursor belongs to one list, so it is dropped unless `change` has one. */
export function linkFrom({ game, board, choice }: Place, change: Partial<Choice>): string {
  return href.board(game, board.name, { ...choice, cursor: undefined, ...change });
}
