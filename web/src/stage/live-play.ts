import { GameInstance, runLoop, SAVE_INTERVAL_MS, Session } from "@reprise/sdk";
import { MUTE_KEY, PAUSE_KEYS, plainKey } from "../keys.ts";
import type { Act, Props } from "./act.ts";

/** Left alone, these would scroll the page around the stage. */
const SCROLL_KEYS = [" ", "arrowup", "arrowdown", "arrowleft", "arrowright"];

export async function livePlay({ cartridge, view, tell }: Props): Promise<Act> {
  const backdrop = await GameInstance.start(cartridge, 0n);
  let stopLoop = runLoop({ game: backdrop, tick() {}, pause() {} }, view);
  let session: Session | undefined;

  const save = () => session && tell({ type: "so-far", recording: session.recording() });
  const saving = setInterval(() => session?.state === "playing" && save(), SAVE_INTERVAL_MS);

  async function start(seed: string) {
    // Once a second, or after every move: a rejected run's file then shows where it went wrong.
    const checkpointEvery = cartridge.manifest.tick_rate ?? 1;
    const run = new Session(await GameInstance.start(cartridge, seed), view, { checkpointEvery });
    run.onChange = (state) => {
      if (state === "paused") {
        tell({ type: "paused" });
        save();
      }
      if (state === "ended") {
        tell({ type: "ended", recording: run.recording(), finished: run.game.over });
        session = undefined;
      }
    };
    stopLoop();
    view.reset?.();
    view.setPaused?.(false);
    session = run;
    stopLoop = runLoop(run, view);
    if (document.hidden) run.pause();
  }

  addEventListener("blur", () => session?.pause());
  addEventListener("keydown", (event) => {
    const key = plainKey(event) ?? "";
    if (SCROLL_KEYS.includes(key)) event.preventDefault();
    if (event.repeat) return;
    if (PAUSE_KEYS.includes(key)) session?.pause();
    if (key === MUTE_KEY) tell({ type: "mute-key" });
  });

  return {
    async obey(command) {
      if (command.type === "start") await start(command.seed);
      if (command.type === "pause") session?.pause();
      if (command.type === "resume") session?.resume();
      if (command.type === "end") session?.end();
    },
    abandon() {
      stopLoop();
      clearInterval(saving);
      return session?.inputs();
    },
  };
}
