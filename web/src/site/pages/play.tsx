import type { Manifest } from "@reprise/sdk";
import type { ComponentChildren } from "preact";
import type { StageSetup } from "../../protocol.ts";
import { KeptRuns } from "../components/kept-runs.tsx";
import { Unloaded } from "../components/notice.tsx";
import { TopRuns } from "../components/top-runs.tsx";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { boardFor } from "../play/board-for.ts";
import { Cabinet } from "../play/cabinet.tsx";
import { usePlay } from "../play/phase.ts";
import { client, stageSetup } from "../server.ts";

export function PlayPage({ name }: { name: string }) {
  const load = useLoad(async () => {
    const manifest = await client.manifest(name, (await client.game(name)).version);
    return { manifest, setup: await stageSetup(manifest) };
  }, [name]);
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { manifest, setup } = load.value;
  return setup ? <Playable setup={setup} /> : <Unplayable manifest={manifest} />;
}

function Playable({ setup }: { setup: StageSetup }) {
  const { manifest } = setup;
  const play = usePlay(setup);
  const { phase } = play;
  const ended = phase.is === "ended" ? phase : undefined;
  const board =
    (ended && boardFor(manifest, ended.finished, ended.run.claimed)) ?? manifest.boards[0];
  return (
    <Layout manifest={manifest} stage={<Cabinet manifest={manifest} play={play} />}>
      <KeptRuns except={ended?.run} />
      {board && <TopRuns key={board.name} game={manifest.name} board={board} />}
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
