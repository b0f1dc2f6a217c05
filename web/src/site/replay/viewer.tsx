import type { Replay } from "@reprise/sdk";
import type { ComponentChildren } from "preact";
import type { StageSetup } from "../../protocol.ts";
import { IconButton } from "../components/icon.tsx";
import { MuteButton, StageFrame } from "../components/stage-frame.tsx";
import { StatList } from "../components/stat-list.tsx";
import { formatFrames, shownStats } from "../format.ts";
import { SPEEDS, type Transport, useTransport } from "./transport.ts";

interface Props {
  setup: StageSetup;
  replay: Replay;
  /** Something that follows the replay, or steers it. */
  below?(transport: Transport): ComponentChildren;
}

export function Viewer({ setup, replay, below }: Props) {
  const transport = useTransport(setup, replay.frames);
  return (
    <>
      <Screen setup={setup} replay={replay} transport={transport} />
      {below?.(transport)}
    </>
  );
}

function Screen({ setup: { manifest }, replay, transport }: Props & { transport: Transport }) {
  const { stage, crash, stats } = transport;
  return (
    <section class="cabinet viewer">
      <header class="cabinet-bar">
        <h1>
          <bdi>{replay.player.name}</bdi> plays {manifest.title}
        </h1>
        <MuteButton stage={stage} />
      </header>
      <div class="stage">
        <StageFrame stage={stage} title={`Replay of ${manifest.title}`} interactive={false} />
        {crash && (
          <div class="overlay">
            <div class="screen" role="alert">
              <h2>The replay broke</h2>
              <p class="trouble">{crash}</p>
            </div>
          </div>
        )}
      </div>
      <Controls transport={transport} frames={replay.frames} tickRate={manifest.tick_rate} />
      <div class="readout">
        <StatList names={shownStats(manifest)} stats={stats} />
        <p class="key-hint">
          <kbd>Space</kbd> pause <kbd>← →</kbd> seek <kbd>− +</kbd> speed
        </p>
      </div>
    </section>
  );
}

function Controls(props: { transport: Transport; frames: number; tickRate?: number }) {
  const { frames, tickRate } = props;
  const { frame, paused, speed, toggle, seek, setSpeed } = props.transport;
  const [elapsed, length] = [formatFrames(frame, tickRate), formatFrames(frames, tickRate)];
  return (
    <div class="transport">
      <IconButton
        icon={paused ? "play" : "pause"}
        label={paused ? "Play" : "Pause"}
        onClick={toggle}
      />
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={`${elapsed} of ${length}`}
        min={0}
        max={frames}
        value={frame}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <span class="time">
        {elapsed} / {length}
      </span>
      <fieldset class="speeds" aria-label="Speed">
        {SPEEDS.map((choice) => (
          <button
            key={choice}
            type="button"
            aria-pressed={choice === speed}
            onClick={() => setSpeed(choice)}
          >
            {choice}×
          </button>
        ))}
      </fieldset>
    </div>
  );
}
