import type { Stage } from "../hooks/stage.ts";
import { IconButton } from "./icon.tsx";

interface Props {
  stage: Stage;
  title: string;
  /** Whether the game, and not the page, is to get keys and touches. */
  interactive: boolean;
}

/**
 * The stage's own content security policy sandboxes it. A frame with the `sandbox` attribute would
 * pass the service worker by, so it gets that only once it has loaded, for wherever it goes next.
 * Having no origin, it can be allowed a feature only by `*`.
 */
export function StageFrame({ stage, title, interactive }: Props) {
  return (
    <iframe
      ref={stage.frame}
      title={title}
      allow="gamepad *; autoplay *"
      src="/stage.html"
      inert={!interactive}
      onLoad={stage.connect}
    />
  );
}

export function MuteButton({ stage }: { stage: Stage }) {
  return stage.muted ? (
    <IconButton icon="muted" label="Unmute" onClick={stage.toggleMute} />
  ) : (
    <IconButton icon="sound" label="Mute" onClick={stage.toggleMute} />
  );
}
