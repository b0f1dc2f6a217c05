import { type Control, type LiveRun, type Recording, Tape } from "@reprise/sdk";
import { useRef, useState } from "preact/hooks";
import type { StageEvent, StageSetup } from "../../protocol.ts";
import { type Contest, useContest } from "../challenge/contest.ts";
import { sentence } from "../format.ts";
import { useLeaveGuard } from "../hooks/navigation.ts";
import { type Stage, useStage } from "../hooks/stage.ts";
import { reprise } from "../server.ts";
import { type Outlook, useOutlook } from "./outlook.tsx";

const STORE_RETRY_MS = 2_000;

export interface Ended {
  is: "ended";
  run: LiveRun;
  recording: Recording;
  finished: boolean;
  crash?: string;
  /** Why it could not be stored yet. */
  unsaved?: string;
}

export type Phase =
  | { is: "loading" }
  | { is: "ready"; trouble?: string }
  | { is: "starting" }
  | { is: "playing" | "paused"; run: LiveRun }
  | Ended
  | { is: "broken"; crash: string };

export interface Play {
  phase: Phase;
  stage: Stage;
  controls: Control[];
  outlook: Outlook;
  /** The board that every run is an attempt at, and its state once that is known. */
  challenge?: string;
  contest?: Contest;
  /** No attempt can start now. */
  barred: boolean;
  start(): void;
  pause(): void;
  resume(): void;
  end(): void;
}

/** A game's way from its title screen to a stored run. An event out of turn is ignored. */
export function usePlay(setup: StageSetup, wasReachable: boolean, challenge?: string): Play {
  const { manifest } = setup;
  const outlook = useOutlook(manifest, wasReachable);
  const [controls, setControls] = useState<Control[]>([]);
  const [phase, show] = useState<Phase>({ is: "loading" });
  const contest = useContest(manifest.name, challenge, phase.is);
  // A draw whose answer was lost has used an attempt, and asking again brings its ticket.
  const mayBeOwed = phase.is === "ready" && phase.trouble && contest?.obstacle === "no_attempts";
  const barred = challenge !== undefined && (!contest || (!!contest.obstacle && !mayBeOwed));
  // Events can come faster than renders.
  const latest = useRef(phase);
  const enter = (next: Phase) => {
    latest.current = next;
    show(next);
  };

  function crash(message: string) {
    const now = latest.current;
    if (now.is === "ended") return enter({ ...now, crash: message });
    if ("run" in now) now.run.abandon();
    enter({ is: "broken", crash: message });
  }

  /** The stage runs a game's own script, and may send anything. */
  function isTape(recording: Recording): boolean {
    try {
      Tape.decode(recording.tape, recording.frames, manifest.input_bits);
      return true;
    } catch (error) {
      crash(sentence(error));
      return false;
    }
  }

  async function store(run: LiveRun, recording: Recording) {
    const unsaved = await run.finish(recording).then(() => undefined, sentence);
    const now = latest.current;
    if (now.is === "ended" && now.run === run) enter({ ...now, unsaved });
    if (unsaved) setTimeout(() => store(run, recording), STORE_RETRY_MS);
  }

  function finish(ended: Ended) {
    if (!isTape(ended.recording)) return;
    enter(ended);
    void store(ended.run, ended.recording);
  }

  const stage = useStage(setup, (event: StageEvent) => {
    const now = latest.current;
    const run = now.is === "playing" || now.is === "paused" ? now.run : undefined;
    if (event.type === "ready" && now.is === "loading") {
      setControls(event.controls);
      enter({ is: "ready" });
    } else if (event.type === "paused" && run) {
      enter({ is: "paused", run });
    } else if (event.type === "so-far" && run && isTape(event.recording)) {
      // The next one may fit, and the run's end has room reserved.
      run.save(event.recording).catch(() => {});
    } else if (event.type === "ended" && run) {
      finish({ is: "ended", run, recording: event.recording, finished: event.finished });
    } else if (event.type === "failed") {
      const { recording, message } = event;
      if (!run || !recording?.frames) return crash(sentence(message));
      finish({ is: "ended", run, recording, finished: false, crash: sentence(message) });
    }
  });

  async function start() {
    if (latest.current.is !== "ready" && latest.current.is !== "ended") return;
    if (barred) return;
    const isStarting = () => latest.current.is === "starting";
    const whileStarting = (next: Phase) => isStarting() && enter(next);
    enter({ is: "starting" });
    try {
      const run = await reprise.start(manifest, { challenge });
      outlook.setReachable(run.kind === "fresh" || run.kind === "challenge");
      // Nobody should learn only afterwards that a run did not count.
      if (run.kind === "practice" && !outlook.practice) {
        return whileStarting({ is: "ready", trouble: sentence(run.cause) });
      }
      // The player may have left for another page meanwhile.
      if (!stage.frame.current || !isStarting()) return run.abandon();
      stage.send({ type: "start", seed: run.seed });
      enter({ is: "playing", run });
    } catch (error) {
      whileStarting({ is: "ready", trouble: sentence(error) });
    }
  }

  function resume() {
    if (latest.current.is !== "paused") return;
    stage.send({ type: "resume" });
    enter({ is: "playing", run: latest.current.run });
  }

  const end = () => stage.send({ type: "end" });
  const pause = () => stage.send({ type: "pause" });
  useLeaveGuard(phase.is === "playing" || phase.is === "paused", end);
  return { phase, stage, controls, outlook, challenge, contest, barred, start, resume, pause, end };
}
