import type { Manifest } from "@reprise/sdk";
import { anyone } from "./calls.ts";

const asked = new Map<string, Promise<Manifest>>();

/** Asked for once, however many runs of a list share it, unless that fails. */
export function manifestOf({
  game,
  version,
}: {
  game: string;
  version: string;
}): Promise<Manifest> {
  const known = asked.get(version);
  if (known) return known;
  const manifest = anyone.manifest(game, version);
  asked.set(version, manifest);
  manifest.catch(() => asked.delete(version));
  return manifest;
}
