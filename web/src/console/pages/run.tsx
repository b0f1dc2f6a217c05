import { ApiError, type Manifest, stringifyJson } from "@reprise/sdk";
import { useState } from "preact/hooks";
import { DownloadReplay } from "../../site/components/download.tsx";
import { Unloaded } from "../../site/components/notice.tsx";
import { useLoad } from "../../site/hooks/load.ts";
import { useTitle } from "../../site/hooks/title.ts";
import { Viewer } from "../../site/replay/viewer.tsx";
import { anyone, type Calls, type RunReport } from "../api/calls.ts";
import { InputPlot } from "../plot/inputs.tsx";
import { Dossier } from "../run/dossier.tsx";
import { explain } from "../run/evidence.ts";
import { useAnswer, useCalls } from "../session.ts";

interface Props {
  run: RunReport;
  manifest: Manifest;
}

export function RunPage({ id }: { id: string }) {
  const load = useAnswer(
    async (calls) => {
      const run = await calls.run(id);
      return { run, manifest: await anyone.manifest(run.game, run.version) };
    },
    [id],
  );
  return load.state === "loaded" ? <Inspection {...load.value} /> : <Unloaded load={load} />;
}

function Inspection({ run, manifest }: Props) {
  useTitle(`${run.player.name} plays ${manifest.title}`);
  return (
    <div class="theatre inspection">
      <aside>
        <Dossier run={run} manifest={manifest} />
      </aside>
      {run.accepted && <Playback run={run} manifest={manifest} />}
    </div>
  );
}

/** It is loaded once, so that a ruling does not start the replay again. */
function Playback({ run, manifest }: Props) {
  const calls = useCalls();
  const load = useLoad(() => materials(calls, run, manifest), [run.id]);
  const [position, setPosition] = useState(0);
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { replay, original, setup } = load.value;
  const suspect = run.flags.map(explain).find(({ frame }) => frame !== undefined)?.frame;
  const plot = ({ frame, seek }: { frame: number; seek(frame: number): void }) => (
    <InputPlot {...{ manifest, replay, original, suspect, frame, seek }} />
  );

  return (
    <div class="stack">
      {setup ? (
        <Viewer setup={setup} replay={replay} below={plot} />
      ) : (
        <>
          <p class="panel empty">This game has no view script, so there is nothing to watch.</p>
          {plot({ frame: position, seek: setPosition })}
        </>
      )}
      <p>
        <DownloadReplay
          look="link"
          name={`${run.game}-${run.id}`}
          text={() => stringifyJson(replay)}
        />
      </p>
    </div>
  );
}

async function materials(calls: Calls, run: RunReport, manifest: Manifest) {
  const earlier = run.flags.map(explain).find(({ original }) => original)?.original;
  const [replay, original, files] = await Promise.all([
    calls.replay(run.id),
    earlier ? calls.replay(earlier).catch(unlessDeleted) : undefined,
    manifest.has_view ? Promise.all([anyone.module(manifest), anyone.view(manifest)]) : undefined,
  ]);
  const setup = files && { manifest, module: files[0], view: files[1], replay };
  return { replay, original, setup };
}

function unlessDeleted(error: unknown): undefined {
  if (!(error instanceof ApiError && error.code === "run_not_found")) throw error;
}
