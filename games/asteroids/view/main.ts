import type { View, ViewContext } from "@reprise/sdk";
import { THRUST } from "./input/controls.ts";
import { Input } from "./input/input.ts";
import { Picture } from "./picture/picture.ts";
import { readScene } from "./scene.ts";
import { Sound } from "./sound/sound.ts";

export default function createView({ root, mode, pause }: ViewContext): View {
  const lifetime = new AbortController();
  const input = mode === "play" ? new Input(pause, lifetime.signal) : undefined;
  const picture = new Picture(root, input?.touch);
  const sound = new Sound(lifetime.signal);
  let heading = -Math.PI / 2;

  return {
    controls: [
      { keys: "← → or A D", action: "Turn" },
      { keys: "↑ or W", action: "Thrust" },
      { keys: "Space", action: "Fire" },
      { device: "touch", keys: "Drag on the left", action: "Fly" },
      { device: "touch", keys: "Hold on the right", action: "Fire" },
      { device: "gamepad", keys: "Stick", action: "Fly" },
      { device: "gamepad", keys: "A", action: "Fire" },
      { device: "gamepad", keys: "B", action: "Thrust" },
      { device: "gamepad", keys: "Start", action: "Pause" },
    ],

    input: () => BigInt(input?.read(heading) ?? 0),

    stepped(game, controls) {
      const scene = readScene(game.scene());
      const thrusting = scene.ship.alive && (Number(controls) & THRUST) !== 0;
      heading = scene.ship.heading;
      picture.stepped(scene, thrusting);
      sound.stepped(scene, thrusting);
    },

    draw: (game) => picture.draw(readScene(game.scene()), game),

    reset() {
      // A thumb or a key that is already down was put there for this run.
      input?.forgetTaps();
      picture.reset();
      sound.stopEngine();
    },

    setMuted: (muted) => sound.setMuted(muted),

    setPaused() {
      picture.pause();
      input?.forgetTaps();
      sound.stopEngine();
    },

    dispose() {
      lifetime.abort();
      picture.dispose();
      sound.dispose();
    },
  };
}
