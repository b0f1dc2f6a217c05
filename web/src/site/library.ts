// The games, from the server or from this device.

import type { GameInfo, Manifest } from "@reprise/sdk";
import type { StageSetup } from "../protocol.ts";
import { copyOf, recall, type Seen } from "./last-seen.ts";
import { client, reprise, stageSetup } from "./server.ts";

interface Build {
  manifest: Manifest;
  setup?: StageSetup;
}

const buildKey = (game: string, version: string) => `build ${game} ${version}`;
const manifestKey = (game: string, version: string) => `manifest ${game} ${version}`;

export function gameInfo(name: string): Promise<Seen<GameInfo>> {
  return recall(`game ${name}`, () => client.game(name));
}

/** For describing a run, which any copy does well enough. */
export async function knownManifest(game: string, version: string): Promise<Manifest> {
  return ((await copyOf<Manifest>(manifestKey(game, version))) ?? (await manifestOf(game, version)))
    .value;
}

/**
 * The version to play. With the server in reach it is the newest. Without, it is the latest that has
 * tickets, so that an update leaves none of an older version's unusable.
 */
export async function buildToPlay(game: string): Promise<Seen<Build>> {
  const { value: newest, seenAt } = await gameInfo(game);
  try {
    const stocked = seenAt === undefined ? undefined : await stockedBuild(game);
    return stocked ?? (await build(game, newest.version));
  } catch (error) {
    const stocked = await stockedBuild(game);
    if (stocked) return stocked;
    throw error;
  }
}

/** The version that a challenge's period is played on, with the game's boards as they are now. */
export async function buildForChallenge(game: string, board: string): Promise<Seen<Build>> {
  const [{ value: info, seenAt }, { value: status }] = await Promise.all([
    gameInfo(game),
    challengeStatus(game, board),
  ]);
  const { value } = await build(game, status.version);
  const manifest = { ...value.manifest, boards: info.boards };
  return { value: { manifest, setup: value.setup && { ...value.setup, manifest } }, seenAt };
}

/** `aheadMs` is how far the server's clock is ahead of this device's. */
export function challengeStatus(game: string, board: string) {
  return recall(`challenge ${game} ${board}`, async () => {
    const status = await client.challenge(game, board);
    return { ...status, aheadMs: Date.parse(status.now) - Date.now() };
  });
}

function manifestOf(game: string, version: string): Promise<Seen<Manifest>> {
  return recall(manifestKey(game, version), () => client.manifest(game, version));
}

function build(game: string, version: string): Promise<Seen<Build>> {
  return recall(buildKey(game, version), async () => {
    const { value: manifest } = await manifestOf(game, version);
    return { manifest, setup: await stageSetup(manifest) };
  });
}

async function stockedBuild(game: string): Promise<Seen<Build> | undefined> {
  for (const { version } of await reprise.stocks(game)) {
    const copy = await copyOf<Build>(buildKey(game, version));
    if (copy) return copy;
  }
  return undefined;
}
