import type { Player } from "@reprise/sdk";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { client } from "../server.ts";
import { useAcceptedCount } from "./submissions.ts";

interface CurrentPlayer {
  /** Absent until this device has played. */
  player?: Player;
  setPlayer(player: Player): void;
}

const PlayerContext = createContext<CurrentPlayer>({ setPlayer() {} });

export function PlayerProvider({ children }: { children: ComponentChildren }) {
  const [player, setPlayer] = useState<Player>();
  const accepted = useAcceptedCount();
  useEffect(() => {
    // Each page says for itself when the server is down.
    client.player().then(setPlayer, () => {});
  }, [accepted]);
  return <PlayerContext.Provider value={{ player, setPlayer }}>{children}</PlayerContext.Provider>;
}

export function usePlayer(): CurrentPlayer {
  return useContext(PlayerContext);
}
