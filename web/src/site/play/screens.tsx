import type { Manifest } from "@reprise/sdk";
import { AttemptButton, Terms } from "../challenge/terms.tsx";
import { Busy } from "../components/notice.tsx";
import { label } from "../format.ts";
import { MainButton, ReloadButton } from "./buttons.tsx";
import { Controls } from "./controls.tsx";
import { OutlookNote } from "./outlook.tsx";
import type { Play } from "./phase.ts";
import { Result } from "./result.tsx";

const CHALLENGE_RULES =
  "Everyone plays the same seed. Starting uses an attempt, and replays are hidden until the close.";

/** What lies over the stage whenever the game is not running. */
export function Screen({ manifest, play }: { manifest: Manifest; play: Play }) {
  const { phase } = play;
  const lede = play.challenge ? CHALLENGE_RULES : manifest.description;
  switch (phase.is) {
    case "playing":
      return null;
    case "loading":
    case "starting":
      return (
        <div id="screen-title" class="screen" role="status">
          <Busy>Get ready</Busy>
        </div>
      );
    case "ready":
      return (
        <div class="screen">
          <h2 id="screen-title" class={play.challenge && "board-name"}>
            {play.challenge ? label(play.challenge) : manifest.title}
          </h2>
          {lede && <p class="lede">{lede}</p>}
          {phase.trouble && (
            <p class="trouble" role="alert">
              A ranked run could not start. {phase.trouble}
            </p>
          )}
          {play.challenge ? (
            <>
              <Terms contest={play.contest} dated />
              <AttemptButton manifest={manifest} play={play} />
            </>
          ) : (
            <>
              <MainButton onClick={play.start}>
                {play.outlook.practice ? "Practise" : "Play"}
              </MainButton>
              <OutlookNote outlook={play.outlook} />
            </>
          )}
          <Controls controls={play.controls} />
        </div>
      );
    case "paused":
      return (
        <div class="screen">
          <h2 id="screen-title">Paused</h2>
          <div class="actions">
            <MainButton onClick={play.resume}>Resume</MainButton>
            <button type="button" class="button" onClick={play.end}>
              {phase.run.kind === "practice" ? "End practice" : "End run and submit"}
            </button>
          </div>
          <Controls controls={play.controls} />
        </div>
      );
    case "ended":
      return <Result manifest={manifest} ended={phase} play={play} />;
    case "broken":
      return (
        <div class="screen" role="alert">
          <h2 id="screen-title">The game broke</h2>
          <p class="trouble">{phase.crash}</p>
          <ReloadButton />
        </div>
      );
  }
}
