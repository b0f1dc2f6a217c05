import type { View, ViewContext } from "@reprise/sdk";
import { Speaker } from "../../shared/speaker.ts";
import { Surface } from "../../shared/surface.ts";
import { Camera } from "./camera.ts";
import { Car } from "./car.ts";
import { drawDashboard } from "./dashboard.ts";
import { drawHaze, drawLand } from "./land.ts";
import { Road } from "./road.ts";
import { type Race, readRace, readTrack, type Track } from "./scene.ts";
import { playSounds } from "./sound.ts";
import { steeringOf, Wheel } from "./wheel.ts";

export default function createView({ root, mode, pause }: ViewContext): View {
  const lifetime = new AbortController();
  const wheel = mode === "play" ? new Wheel(pause, lifetime.signal) : undefined;
  const speaker = new Speaker(lifetime.signal);
  const [surface, camera, car] = [new Surface(root), new Camera(), new Car()];
  let track: Track | undefined;
  let road: Road | undefined;
  let last: Race | undefined;
  let steering = 0;

  return {
    controls: [
      { keys: "← → or mouse", action: "Steer" },
      { keys: "Space or click", action: "Hold to drift" },
      { device: "touch", keys: "Slide a thumb", action: "Steer" },
      { device: "touch", keys: "Hold the other", action: "Drift" },
      { device: "gamepad", keys: "Stick", action: "Steer" },
      { device: "gamepad", keys: "A", action: "Drift" },
      { device: "gamepad", keys: "Start", action: "Pause" },
    ],

    input: () => wheel?.read() ?? 0n,

    stepped(game, input) {
      const race = readRace(game.scene());
      steering = steeringOf(input);
      camera.follow(race);
      car.stepped(race);
      playSounds(speaker, race, last);
      if (game.over) speaker.setEngine(false);
      last = race;
    },

    draw(game) {
      if (!surface.begin()) return;
      const scene = game.scene();
      const race = readRace(scene);
      track ??= readTrack(scene);
      road ??= new Road(track);
      camera.aim(race, surface);
      drawLand(surface, camera);
      road.drawGround(surface, camera);
      car.drawMarks(surface, camera);
      drawHaze(surface, camera);
      road.drawFences(surface, camera);
      car.draw(surface, camera, race);
      drawDashboard(surface, game, race, track, steering);
    },

    reset() {
      camera.cut();
      car.reset();
      speaker.setEngine(false);
      [last, steering] = [undefined, 0];
    },

    setMuted: (muted) => speaker.setMuted(muted),
    setPaused: () => speaker.setEngine(false),
    dispose: () => lifetime.abort(),
  };
}
