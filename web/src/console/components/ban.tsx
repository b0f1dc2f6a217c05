import type { Player } from "@reprise/sdk";
import { useCalls } from "../session.ts";
import { Action } from "./action.tsx";

export function BanOrUnban({ player, banned }: { player: Player; banned: boolean }) {
  const calls = useCalls();
  const name = <bdi>{player.name}</bdi>;
  return banned ? (
    <Action
      key="unban"
      verb="Unban player"
      question={<>Unban {name}?</>}
      perform={(reason) => calls.sanction(player.id, "unban", reason)}
    >
      Their runs are ranked again, but for any that are hidden or held. Flagged ones go back into
      the queue.
    </Action>
  ) : (
    <Action
      key="ban"
      verb="Ban player"
      look="danger"
      question={<>Ban {name}?</>}
      perform={(reason) => calls.sanction(player.id, "ban", reason)}
    >
      They leave every board, past periods included, and the ranks close up. They can start no new
      run. You can undo this.
    </Action>
  );
}
