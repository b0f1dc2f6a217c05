import type { Stats } from "@reprise/sdk";
import { useState } from "preact/hooks";
import { MUTE_KEY, PAUSE_KEYS } from "../../keys.ts";
import type { StageSetup } from "../../protocol.ts";
import { sentence } from "../format.ts";
import { useShortcuts } from "../hooks/shortcuts.ts";
import { type Stage, useStage } from "../hooks/stage.ts";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const SKIP_SECONDS = 5;

interface Progress {
  frame: number;
  paused: boolean;
  stats: Stats;
}

export interface Transport extends Progress {
  stage: Stage;
  speed: number;
  crash?: string;
  toggle(): void;
  seek(frame: number): void;
  setSpeed(speed: number): void;
}

/** Pause, speed and seek of a replay, by call and by key. */
export function useTransport(setup: StageSetup, frames: number): Transport {
  const [progress, setProgress] = useState<Progress>({ frame: 0, paused: false, stats: {} });
  const [speed, showSpeed] = useState(1);
  const [crash, setCrash] = useState<string>();
  const { frame, paused } = progress;

  const stage = useStage(setup, (event) => {
    if (event.type === "progress") setProgress({ ...event, frame: Math.min(event.frame, frames) });
    if (event.type === "failed") setCrash(sentence(event.message));
  });

  const seek = (target: number) => {
    const frame = Math.min(Math.max(target, 0), frames);
    stage.send({ type: "seek", frame });
    setProgress({ ...progress, frame });
  };
  const toggle = () => {
    if (paused && frame === frames) seek(0);
    stage.send({ type: paused ? "resume" : "pause" });
  };
  const setSpeed = (speed: number) => {
    stage.send({ type: "speed", speed });
    showSpeed(speed);
  };
  const shiftSpeed = (steps: number) => setSpeed(SPEEDS[SPEEDS.indexOf(speed) + steps] ?? speed);

  const { tick_rate } = setup.manifest;
  const skip = tick_rate ? tick_rate * SKIP_SECONDS : 1;
  useShortcuts({
    ...Object.fromEntries([" ", ...PAUSE_KEYS].map((key) => [key, toggle])),
    [MUTE_KEY]: stage.toggleMute,
    arrowleft: () => seek(frame - skip),
    arrowright: () => seek(frame + skip),
    ",": () => seek(frame - 1),
    ".": () => seek(frame + 1),
    home: () => seek(0),
    end: () => seek(frames),
    "-": () => shiftSpeed(-1),
    "+": () => shiftSpeed(1),
    "=": () => shiftSpeed(1),
  });

  return { ...progress, stage, speed, crash, toggle, seek, setSpeed };
}
