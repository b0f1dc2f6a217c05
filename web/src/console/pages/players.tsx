import { useState } from "preact/hooks";
import { formatNumber } from "../../site/format.ts";
import { useTitle } from "../../site/hooks/title.ts";
import type { PlayerReport } from "../api/calls.ts";
import { Chip, Instant, PlayerLink } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { counted } from "../format.ts";
import { href } from "../routes.ts";

export function PlayersPage({ search }: { search: string }) {
  const [typed, setTyped] = useState(search);
  useTitle("Players");
  const submit = (event: Event) => {
    event.preventDefault();
    location.assign(href.search(typed.trim()));
  };
  const nobody = search ? "No player has such a name or id." : "Nobody has played yet.";

  return (
    <div class="desk">
      <header class="page-head">
        <h1>Players</h1>
        <form class="search" onSubmit={submit}>
          <input
            type="search"
            aria-label="Name or id"
            placeholder="Name or id"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit" class="button">
            Find
          </button>
        </form>
      </header>
      <Paged ask={(calls, cursor) => calls.players({ search, cursor })}>
        {({ players, next }) =>
          players.length === 0 ? (
            <p class="panel empty">{next ? "None so far. The next page looks further." : nobody}</p>
          ) : (
            <ul class="rows" aria-label="Players">
              {players.map((player) => (
                <Row key={player.id} player={player} />
              ))}
            </ul>
          )
        }
      </Paged>
    </div>
  );
}

function Row({ player }: { player: PlayerReport }) {
  const { id, created_at, banned_at, runs, flagged_runs } = player;
  return (
    <li>
      <div>
        <h3>
          <PlayerLink player={player} />
          {banned_at && <Chip state="banned" />}
        </h3>
        <p class="particulars">
          <code>{id}</code> · since <Instant at={created_at} />
        </p>
      </div>
      <p class="tally">
        {counted(runs, "run")}
        {flagged_runs > 0 && <strong>{formatNumber(flagged_runs)} flagged</strong>}
      </p>
    </li>
  );
}
