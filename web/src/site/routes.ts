import { type Choice, readChoice, writeChoice } from "./board/choice.ts";

export type Route =
  | { page: "home" | "games" | "runs" | "account" | "unknown" }
  | { page: "play"; game: string; challenge?: string }
  | { page: "board"; game: string; board: string; choice: Choice }
  | { page: "replay"; run: string };

export const link = (...segments: string[]) => `#/${segments.map(encodeURIComponent).join("/")}`;

export const href = {
  games: link("games"),
  runs: link("runs"),
  account: link("account"),
  play: (game: string) => link("games", game),
  challenge: (game: string, board: string) => link("games", game, "challenges", board),
  board: (game: string, board: string, choice: Partial<Choice> = {}) =>
    link("games", game, "boards", board) + writeChoice(choice),
  replay: (run: string) => link("runs", run),
};

/** What names the page. The rest of a hash only changes what that page shows. */
export function pathOf(hash: string): string {
  return hash.replace(/\?.*/, "");
}

export function parseRoute(hash: string): Route {
  const path = pathOf(hash);
  const [section, id, subsection, board, ...rest] = segmentsOf(path) ?? ["unreadable"];
  if (section === undefined) return { page: "home" };
  if (section === "account" && !id) return { page: "account" };
  if (section === "runs" && !id) return { page: "runs" };
  if (section === "runs" && id && !subsection) return { page: "replay", run: id };
  if (section !== "games" || rest.length > 0) return { page: "unknown" };
  if (!id) return { page: "games" };
  if (!subsection) return { page: "play", game: id };
  if (subsection === "challenges" && board) return { page: "play", game: id, challenge: board };
  if (subsection === "boards" && board) {
    return { page: "board", game: id, board, choice: readChoice(hash.slice(path.length)) };
  }
  return { page: "unknown" };
}

export function segmentsOf(hash: string): string[] | undefined {
  try {
    return hash.replace(/^#/, "").split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}
