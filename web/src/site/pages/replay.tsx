import { type Manifest, type Replay, stringifyJson } from "@reprise/sdk";
import { TopRuns } from "../board/top-runs.tsx";
import { DownloadReplay } from "../components/download.tsx";
import { Verified } from "../components/level.tsx";
import { Unloaded } from "../components/notice.tsx";
import { StatList } from "../components/stat-list.tsx";
import { formatFrames, shownStats } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { boardFor } from "../play/board-for.ts";
import { Viewer } from "../replay/viewer.tsx";
import { href } from "../routes.ts";
import { client, stageSetup } from "../server.ts";

export function ReplayPage({ run }: { run: string }) {
  const load = useLoad(async () => {
    const replay = await client.replay(run);
    const manifest = await client.manifest(replay.game, replay.version);
    const setup = await stageSetup(manifest);
    return { replay, manifest, setup: setup && { ...setup, replay } };
  }, [run]);
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { replay, manifest, setup } = load.value;
  const board = boardFor(manifest, replay.finished, replay.stats);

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
        <Certificate run={run} replay={replay} manifest={manifest} />
        {board && <TopRuns game={manifest.name} board={board} />}
      </aside>
    </div>
  );
}

function Certificate({
  run,
  replay,
  manifest,
}: {
  run: string;
  replay: Replay;
  manifest: Manifest;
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
          <a class="button primary" href={href.play(manifest.name)}>
            Beat it
          </a>
        )}
        <DownloadReplay name={`${manifest.name}-${run}`} text={() => stringifyJson(replay)} />
      </div>
    </section>
  );
}
