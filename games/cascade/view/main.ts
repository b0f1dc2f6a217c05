import type { View, ViewContext } from "@reprise/sdk";
import { Speaker } from "../../shared/speaker.ts";
import { Hand } from "./hand.ts";
import { Picture } from "./picture.ts";
import { readScene } from "./scene.ts";
import { Theatre } from "./theatre.ts";

export default function createView({ root, mode }: ViewContext): View {
  const lifetime = new AbortController();
  const speaker = new Speaker(lifetime.signal);
  const [picture, theatre] = [new Picture(root), new Theatre(speaker)];
  const hand = mode === "play" ? new Hand(picture, lifetime.signal) : undefined;
  let lastColumn = 2;

  return {
    controls: [
      { keys: "← → or mouse", action: "Aim" },
      { keys: "Space or click", action: "Drop" },
      { keys: "1 to 6", action: "Drop there" },
      { device: "touch", keys: "Tap a column", action: "Drop" },
    ],

    input: () => hand?.take(),

    stepped(game, input) {
      const { story, columns } = readScene(game.scene());
      theatre.add(story);
      lastColumn = Math.min(Number(input), columns - 1);
    },

    draw(game) {
      theatre.advance();
      const column = game.over ? undefined : (hand?.column ?? lastColumn);
      picture.draw(readScene(game.scene()), theatre, Number(game.stat("score")), column);
    },

    reset() {
      hand?.forget();
      theatre.clear();
    },

    setMuted: (muted) => speaker.setMuted(muted),
    setPaused: () => hand?.forget(),
    dispose: () => lifetime.abort(),
  };
}
