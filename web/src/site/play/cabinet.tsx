import type { Manifest } from "@reprise/sdk";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MUTE_KEY, PAUSE_KEYS } from "../../keys.ts";
import { IconButton } from "../components/icon.tsx";
import { MuteButton, StageFrame } from "../components/stage-frame.tsx";
import { useStartButton } from "../hooks/gamepad.ts";
import { useShortcuts } from "../hooks/shortcuts.ts";
import type { Play } from "./phase.ts";
import { Screen } from "./screens.tsx";

/** The stage, the screens laid over it, and the keys and focus that pass between them. */
export function Cabinet({ manifest, play }: { manifest: Manifest; play: Play }) {
  const { phase, stage } = play;
  const playing = phase.is === "playing";
  const overlay = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    // The screen takes the focus, and not its button: a fire key still being hit would press that.
    if (playing) stage.frame.current?.focus();
    else overlay.current?.focus({ preventScroll: true });
  }, [phase.is]);

  const proceed = mainAction(play);
  const togglePause = playing ? play.pause : play.resume;
  useStartButton(proceed, phase.is);
  useShortcuts({
    enter: proceed,
    [MUTE_KEY]: stage.toggleMute,
    ...Object.fromEntries(PAUSE_KEYS.map((key) => [key, togglePause])),
  });

  const inRun = playing || phase.is === "paused" || phase.is === "starting";
  return (
    <section class={inRun ? "cabinet in-run" : "cabinet"} data-phase={phase.is}>
      <header class="cabinet-bar">
        <h1>{manifest.title}</h1>
        {playing && <Badge practice={phase.run.kind === "practice"} />}
        {playing && <IconButton icon="pause" label="Pause" onClick={play.pause} />}
        <MuteButton stage={stage} />
      </header>
      <div class="stage">
        <StageFrame stage={stage} title={manifest.title} interactive={playing} />
        {!playing && (
          <div
            ref={overlay}
            class="overlay"
            role="dialog"
            aria-labelledby="screen-title"
            tabIndex={-1}
            onKeyDown={holdStill}
          >
            <Screen manifest={manifest} play={play} />
          </div>
        )}
      </div>
    </section>
  );
}

function Badge({ practice }: { practice: boolean }) {
  return (
    <span class={practice ? "recording practice" : "recording"}>
      {practice ? "Practice" : "Recording"}
    </span>
  );
}

function mainAction({ phase, start, resume }: Play): (() => void) | undefined {
  if (phase.is === "paused") return resume;
  if (phase.is === "ready" || (phase.is === "ended" && !phase.crash)) return start;
  return undefined;
}

/** Keys meant for the game that has just stopped must not scroll its result away. */
function holdStill(event: KeyboardEvent): void {
  const scrolls = event.key === " " || event.key.startsWith("Arrow");
  if (scrolls && !event.altKey && event.target === event.currentTarget) event.preventDefault();
}
