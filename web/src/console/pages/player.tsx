import { Unloaded } from "../../site/components/notice.tsx";
import { formatNumber } from "../../site/format.ts";
import { useTitle } from "../../site/hooks/title.ts";
import type { PlayerReport } from "../api/calls.ts";
import { Action } from "../components/action.tsx";
import { BanOrUnban } from "../components/ban.tsx";
import { Chip, Instant } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { RunList } from "../components/run-list.tsx";
import { counted } from "../format.ts";
import { useAnswer, useCalls } from "../session.ts";
import { LogList } from "./log.tsx";

export function PlayerPage({ id }: { id: string }) {
  const load = useAnswer((calls) => calls.player(id), [id]);
  return load.state === "loaded" ? <Profile player={load.value} /> : <Unloaded load={load} />;
}

function Profile({ player }: { player: PlayerReport }) {
  const calls = useCalls();
  const { id, name, created_at, banned_at, runs, flagged_runs } = player;
  useTitle(name);

  return (
    <div class="desk">
      <header class="page-head">
        <h1>
          <bdi>{name}</bdi> {banned_at && <Chip state="banned" />}
        </h1>
        <div class="actions">
          <Action
            verb="Rename"
            question="Rename this player"
            field={{ label: "Name", initial: name }}
            perform={(reason, typed) => calls.rename(id, typed, reason)}
          >
            The name changes on every board. Unless they are banned, they can change it again.
          </Action>
          <BanOrUnban player={player} banned={banned_at !== null} />
        </div>
      </header>
      <p class="lede">
        <code>{id}</code> · since <Instant at={created_at} /> · {counted(runs, "run")},{" "}
        {flagged_runs > 0 ? formatNumber(flagged_runs) : "none"} flagged
      </p>
      <Paged ask={(calls, cursor) => calls.log({ player: id, limit: "5", cursor })}>
        {({ entries }) =>
          entries.length > 0 && (
            <section>
              <h2 class="caption">Log</h2>
              <LogList entries={entries} />
            </section>
          )
        }
      </Paged>
      <Paged ask={(calls, cursor) => calls.runsOf(id, { cursor })}>
        {({ runs }) =>
          runs.length === 0 ? (
            <p class="panel empty">No runs yet.</p>
          ) : (
            <section>
              <h2 class="caption">Runs</h2>
              <RunList runs={runs} />
            </section>
          )
        }
      </Paged>
    </div>
  );
}
