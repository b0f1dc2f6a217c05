import { type Manifest, type Replay, stringifyJson } from "@reprise/sdk";
import { TopRuns } from "../board/top-runs.tsx";
import { DownloadReplay } from "../components/download.tsx";
import { Verified } from "../components/level.tsx";
import { Unloaded } from "../components/notice.tsx";
import { StatList } from "../components/stat-list.tsx";
import { formatFrames, shownStats } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { gameInfo } from "../library.ts";
import { boardFor } from "../play/board-for.ts";
import { Viewer } from "../replay/viewer.tsx";
import { href } from "../routes.ts";
import { client, stageSetup } from "../server.ts";

export function ReplayPage({ run }: { run: string }) {
  const load = useLoad(async () => {
    const replay = await client.replay(run);
    const [played, { value: game }] = await Promise.all([
      client.manifest(replay.game, replay.version),
      gameInfo(replay.game),
    ]);
    // An old version's manifest may name boards that are gone.
    const manifest = { ...played, boards: game.boards };
    const setup = await stageSetup(manifest);
    return { replay, manifest, setup: setup && { ...setup, replay } };
  }, [run]);
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { replay, manifest, setup } = load.value;
  const drawnOn = challengeOf(replay);
  const board = drawnOn
    ? manifest.boards.find(({ name, challenge }) => challenge && name === drawnOn)
    : boardFor(manifest, replay.finished, replay.stats);
  const rematch = board?.challenge
    ? href.challenge(replay.game, board.name)
    : href.play(replay.game);

  return (
    <div class="theatre">
      {setup ? (
        <Viewer setup={setup} replay={replay} />
      ) : (
        <section class="notice">
          <h1>Nothing to show</h1>
          <p>This game has no view script. You can download the run and check it yourself.</p>
        </section>
      )}
      <aside>
        <Certificate run={run} replay={replay} manifest={manifest} rematch={rematch} />
        {board && <TopRuns game={manifest.name} board={board} />}
      </aside>
    </div>
  );
}

/** Only the receipt says which challenge a run was an attempt at. */
function challengeOf({ receipt }: Replay): string | undefined {
  const [, claims = ""] = receipt.split(".");
  const bytes = atob(claims.replaceAll("-", "+").replaceAll("_", "/"));
  const text = new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  return JSON.parse(text).challenge;
}

function Certificate({
  run,
  replay,
  manifest,
  rematch,
}: {
  run: string;
  replay: Replay;
  manifest: Manifest;
  rematch: string;
}) {
  useTitle(`${replay.player.name} plays ${manifest.title}`);
  return (
    <section class="certificate" aria-label="Verified result">
      <Verified level={replay.level} />
      <h2>
        <bdi>{replay.player.name}</bdi>
      </h2>
      <p>
        {replay.finished ? "Played to the end" : "Ended early"}, in{" "}
        {formatFrames(replay.frames, manifest.tick_rate)}
      </p>
      <StatList names={shownStats(manifest)} stats={replay.stats} />
      <div class="actions">
        {manifest.has_view && (
          <a class="button primary" href={rematch}>
            Beat it
          </a>
        )}
        <DownloadReplay name={`${manifest.name}-${run}`} text={() => stringifyJson(replay)} />
      </div>
    </section>
  );
}
