export type Route =
  | { page: "home" | "games" | "runs" | "account" | "unknown" }
  | { page: "play"; game: string }
  | { page: "board"; game: string; board: string }
  | { page: "replay"; run: string };

const link = (...segments: string[]) => `#/${segments.map(encodeURIComponent).join("/")}`;

export const href = {
  games: link("games"),
  runs: link("runs"),
  account: link("account"),
  play: (game: string) => link("games", game),
  board: (game: string, board: string) => link("games", game, "boards", board),
  replay: (run: string) => link("runs", run),
};

export function parseRoute(hash: string): Route {
  const [section, id, subsection, board, ...rest] = segmentsOf(hash) ?? ["unreadable"];
  if (section === undefined) return { page: "home" };
  if (section === "account" && !id) return { page: "account" };
  if (section === "runs" && !id) return { page: "runs" };
  if (section === "runs" && id && !subsection) return { page: "replay", run: id };
  if (section !== "games" || rest.length > 0) return { page: "unknown" };
  if (!id) return { page: "games" };
  if (!subsection) return { page: "play", game: id };
  if (subsection === "boards" && board) return { page: "board", game: id, board };
  return { page: "unknown" };
}

function segmentsOf(hash: string): string[] | undefined {
  try {
    return hash.replace(/^#/, "").split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}
