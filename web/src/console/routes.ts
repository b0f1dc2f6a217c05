import { link, segmentsOf } from "../site/routes.ts";

export type Route =
  | { page: "review" | "games" | "log" | "telemetry" | "unknown" }
  | { page: "board"; game: string; board: string; period?: string }
  | { page: "players"; search: string }
  | { page: "player" | "run"; id: string };

export const href = {
  review: link("review"),
  games: link("games"),
  players: link("players"),
  log: link("log"),
  telemetry: link("telemetry"),
  board: (game: string, board: string, period = "") => link("games", game, board, period),
  search: (text: string) => link("search", text),
  player: (id: string) => link("players", id),
  run: (id: string) => link("runs", id),
};

export function parseRoute(hash: string): Route {
  const [section = "review", id, board, period] = segmentsOf(hash) ?? ["unreadable"];
  switch (section) {
    case "review":
    case "log":
    case "telemetry":
      return { page: section };
    case "games":
      return id && board ? { page: "board", game: id, board, period } : { page: "games" };
    case "search":
      return { page: "players", search: id ?? "" };
    case "players":
      return id ? { page: "player", id } : { page: "players", search: "" };
    case "runs":
      return id ? { page: "run", id } : { page: "unknown" };
    default:
      return { page: "unknown" };
  }
}
