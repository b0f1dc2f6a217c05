import type { Player } from "@reprise/sdk";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { recall } from "../last-seen.ts";
import { client } from "../server.ts";
import { useAcceptedRuns } from "./runs.ts";

interface CurrentPlayer {
  /** Absent until this device has played. */
  player?: Player;
  setPlayer(player: Player | undefined): void;
}

const PlayerContext = createContext<CurrentPlayer>({ setPlayer() {} });

export function PlayerProvider({ children }: { children: ComponentChildren }) {
  const [player, setPlayer] = useState<Player>();
  const accepted = useAcceptedRuns();
  useEffect(() => {
    // Each page says for itself when the server is down.
    recall("player", () => client.player()).then(
      ({ value }) => setPlayer(value),
      () => {},
    );
  }, [accepted]);
  return <PlayerContext.Provider value={{ player, setPlayer }}>{children}</PlayerContext.Provider>;
}

export function usePlayer(): CurrentPlayer {
  return useContext(PlayerContext);
}
