import type { Board, Manifest, Stats } from "@reprise/sdk";

/** The first of a game's boards that takes an ordinary run like this. */
export function boardFor(
  manifest: Manifest,
  finished: boolean,
  stats: Stats = {},
): Board | undefined {
  return manifest.boards.find(
    ({ challenge, finished_only, where }) =>
      !challenge &&
      (finished || !finished_only) &&
      Object.entries(where).every(([name, value]) => stats[name] === value),
  );
}
