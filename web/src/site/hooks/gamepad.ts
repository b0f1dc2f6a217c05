import { useEffect } from "preact/hooks";

const START_BUTTON = 9;

/**
 * Calls `action` when a gamepad's Start is pressed and let go. Acting on the release, of a press
 * that began here, keeps one press from both pausing the game and resuming it.
 */
export function useStartButton(action: (() => void) | undefined, screen: string): void {
  useEffect(() => {
    if (!action) return;
    let wasDown = true;
    let armed = false;
    let request = requestAnimationFrame(function poll() {
      const pads = navigator.getGamepads?.() ?? [];
      const down = pads.some((pad) => pad?.buttons[START_BUTTON]?.pressed);
      if (armed && !down) return action();
      armed ||= down && !wasDown;
      wasDown = down;
      request = requestAnimationFrame(poll);
    });
    return () => cancelAnimationFrame(request);
  }, [screen]);
}
