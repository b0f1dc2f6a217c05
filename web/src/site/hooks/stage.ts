import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import { type StageCommand, type StageEvent, type StageSetup, stageEvent } from "../../protocol.ts";

const MUTED_KEY = "reprise.muted";

export interface Stage {
  frame: RefObject<HTMLIFrameElement | null>;
  /** To be called when the frame has loaded. */
  connect(): void;
  send(command: StageCommand): void;
  muted: boolean;
  toggleMute(): void;
}

/** The page's end of the channel to a stage. `onEvent` gets only well-formed events. */
export function useStage(setup: StageSetup, onEvent: (event: StageEvent) => void): Stage {
  const frame = useRef<HTMLIFrameElement>(null);
  const [{ port1: port, port2: stagePort }] = useState(() => new MessageChannel());
  const connected = useRef(false);
  const [muted, setMuted] = useState(
    () => ifAllowed(() => localStorage.getItem(MUTED_KEY)) === "true",
  );

  const send = (command: StageCommand) => port.postMessage(command);
  const toggleMute = () => {
    ifAllowed(() => localStorage.setItem(MUTED_KEY, String(!muted)));
    setMuted(!muted);
  };
  const connect = () => {
    // A second load means that the game's script navigated its frame away.
    if (connected.current) return onEvent({ type: "failed", message: "the game left its stage" });
    connected.current = true;
    frame.current?.sandbox.add("allow-scripts");
    // An opaque origin cannot be named as the target. The setup holds nothing private.
    frame.current?.contentWindow?.postMessage(setup, "*", [stagePort]);
  };

  port.onmessage = ({ data }) => {
    const event = v.safeParse(stageEvent, data);
    if (!event.success) onEvent({ type: "failed", message: "the game sent a malformed message" });
    else if (event.output.type === "mute-key") toggleMute();
    else onEvent(event.output);
  };
  useEffect(() => send({ type: "mute", muted }), [muted]);
  useEffect(() => () => port.close(), []);

  return { frame, connect, send, muted, toggleMute };
}

/** Storage throws where it is forbidden or full. */
function ifAllowed<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
