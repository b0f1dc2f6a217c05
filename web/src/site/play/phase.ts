import {
  type Control,
  type RecordedRun,
  type Recording,
  Tape,
  type Ticket,
  type Wait,
} from "@reprise/sdk";
import { useRef, useState } from "preact/hooks";
import type { StageEvent, StageSetup } from "../../protocol.ts";
import { sentence } from "../format.ts";
import { useLeaveGuard } from "../hooks/navigation.ts";
import { type Stage, useStage } from "../hooks/stage.ts";
import { client, submissions } from "../server.ts";

export type Phase =
  | { is: "loading" }
  | { is: "ready"; trouble?: string }
  | { is: "starting"; wait?: Wait }
  | { is: "playing" | "paused"; ticket: Ticket }
  | { is: "ended"; run: RecordedRun; finished: boolean; crash?: string }
  | { is: "broken"; crash: string };

export interface Play {
  phase: Phase;
  stage: Stage;
  controls: Control[];
  start(): void;
  pause(): void;
  resume(): void;
  end(): void;
}

/** A game's way from its title screen to a submitted run. An event out of turn is ignored. */
export function usePlay(setup: StageSetup): Play {
  const { manifest } = setup;
  const [controls, setControls] = useState<Control[]>([]);
  const [phase, show] = useState<Phase>({ is: "loading" });
  // Events can come faster than renders.
  const latest = useRef(phase);
  const enter = (next: Phase) => {
    latest.current = next;
    show(next);
  };

  function submit(ticket: Ticket, recording: Recording, finished: boolean, crash?: string) {
    try {
      Tape.decode(recording.tape, recording.frames, manifest.input_bits);
    } catch (error) {
      return enter({ is: "broken", crash: sentence(error) });
    }
    const run = { ...recording, game: manifest.name, ticket };
    void submissions.submit(run);
    enter({ is: "ended", run, finished, crash });
  }

  const stage = useStage(setup, (event: StageEvent) => {
    const now = latest.current;
    const ticket = "ticket" in now ? now.ticket : undefined;
    if (event.type === "ready" && now.is === "loading") {
      setControls(event.controls);
      enter({ is: "ready" });
    } else if (event.type === "paused" && ticket) {
      enter({ is: "paused", ticket });
    } else if (event.type === "ended" && ticket) {
      submit(ticket, event.recording, event.finished);
    } else if (event.type === "failed") {
      const crash = sentence(event.message);
      if (ticket && event.recording?.frames) submit(ticket, event.recording, false, crash);
      else enter(now.is === "ended" ? { ...now, crash } : { is: "broken", crash });
    }
  });

  async function start() {
    if (latest.current.is !== "ready" && latest.current.is !== "ended") return;
    const whileStarting = (next: Phase) => latest.current.is === "starting" && enter(next);
    enter({ is: "starting" });
    try {
      const onWait = (wait: Wait) => whileStarting({ is: "starting", wait });
      const ticket = await client.ticket(manifest, { onWait });
      stage.send({ type: "start", seed: ticket.seed });
      whileStarting({ is: "playing", ticket });
    } catch (error) {
      whileStarting({ is: "ready", trouble: sentence(error) });
    }
  }

  function resume() {
    if (latest.current.is !== "paused") return;
    stage.send({ type: "resume" });
    enter({ is: "playing", ticket: latest.current.ticket });
  }

  const end = () => stage.send({ type: "end" });
  useLeaveGuard("ticket" in phase, end);
  return {
    phase,
    stage,
    controls,
    start,
    resume,
    pause: () => stage.send({ type: "pause" }),
    end,
  };
}
