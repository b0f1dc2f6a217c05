import type { Manifest } from "@reprise/sdk";
import type { ComponentChildren } from "preact";
import type { StageSetup } from "../../protocol.ts";
import { TopRuns } from "../board/top-runs.tsx";
import { Challenges } from "../challenge/list.tsx";
import { Unloaded } from "../components/notice.tsx";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { buildForChallenge, buildToPlay } from "../library.ts";
import { boardFor } from "../play/board-for.ts";
import { Cabinet } from "../play/cabinet.tsx";
import { usePlay } from "../play/phase.ts";
import { RecentRuns } from "../runs/recent.tsx";

export function PlayPage({ name, challenge }: { name: string; challenge?: string }) {
  const load = useLoad(
    () => (challenge ? buildForChallenge(name, challenge) : buildToPlay(name)),
    [],
  );
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { value: build, seenAt } = load.value;
  if (!build.setup) return <Unplayable manifest={build.manifest} />;
  return <Playable setup={build.setup} wasReachable={seenAt === undefined} challenge={challenge} />;
}

function Playable(props: { setup: StageSetup; wasReachable: boolean; challenge?: string }) {
  const { setup, wasReachable, challenge } = props;
  const { manifest } = setup;
  const play = usePlay(setup, wasReachable, challenge);
  const { phase } = play;
  const ended = phase.is === "ended" ? phase : undefined;
  const board =
    manifest.boards.find(({ name }) => name === challenge) ??
    (ended && boardFor(manifest, ended.finished, ended.recording.claimed)) ??
    manifest.boards.find((board) => !board.challenge) ??
    manifest.boards[0];
  return (
    <Layout manifest={manifest} stage={<Cabinet manifest={manifest} play={play} />}>
      <Challenges manifest={manifest} except={challenge} />
      {board && (
        <TopRuns
          key={board.name}
          game={manifest.name}
          board={board}
          still={phase.is === "playing"}
        />
      )}
      <RecentRuns game={manifest.name} />
    </Layout>
  );
}

function Unplayable({ manifest }: { manifest: Manifest }) {
  const [board] = manifest.boards;
  const stage = (
    <section class="notice">
      <h1>{manifest.title}</h1>
      <p>
        This game has no view script, so it cannot be played here. Runs from its own client are
        still verified and ranked.
      </p>
    </section>
  );
  return (
    <Layout manifest={manifest} stage={stage}>
      {board && <TopRuns game={manifest.name} board={board} />}
    </Layout>
  );
}

function Layout(props: {
  manifest: Manifest;
  stage: ComponentChildren;
  children: ComponentChildren;
}) {
  useTitle(props.manifest.title);
  return (
    <div class="theatre">
      {props.stage}
      <aside>{props.children}</aside>
    </div>
  );
}
