import { type Game, ReplayPlayer, runLoop, type Take } from "@reprise/sdk";
import type { Act, Props } from "./act.ts";

export async function showReplay({ cartridge, view, tell }: Props, take: Take): Promise<Act> {
  const player = await ReplayPlayer.open(cartridge, take, view);
  let lastReport = "";

  function report() {
    const { position, paused, game } = player;
    const signature = `${position} ${game.frame} ${paused}`;
    if (signature === lastReport) return;
    lastReport = signature;
    tell({ type: "progress", frame: position, paused, stats: game.stats() });
  }

  const stopLoop = runLoop(player, {
    draw(game: Game) {
      view.draw(game);
      report();
    },
  });

  return {
    async obey(command) {
      if (command.type === "pause") player.pause();
      if (command.type === "resume") player.resume();
      if (command.type === "speed") player.speed = command.speed;
      if (command.type === "seek") await player.seek(command.frame);
      // A stage that is scrolled out of sight gets no display frames to report from.
      report();
    },
    abandon: () => void stopLoop(),
  };
}
