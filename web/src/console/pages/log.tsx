import type { ComponentChildren } from "preact";
import { useTitle } from "../../site/hooks/title.ts";
import type { LogEntry } from "../api/calls.ts";
import { Instant, PlayerLink } from "../components/labels.tsx";
import { Paged } from "../components/paged.tsx";
import { counted, formatInstant, shortVersion } from "../format.ts";
import { href } from "../routes.ts";

/** It is never empty, since making the token is logged. */
export function LogPage() {
  useTitle("Log");
  return (
    <div class="desk">
      <header class="page-head">
        <h1>Log</h1>
      </header>
      <Paged ask={(calls, cursor) => calls.log({ cursor })}>
        {({ entries }) => <LogList entries={entries} />}
      </Paged>
    </div>
  );
}

export function LogList({ entries }: { entries: LogEntry[] }) {
  return (
    <ul class="rows log" aria-label="Log">
      {entries.map((entry, at) => (
        <li key={at}>
          <div>
            <p class="deed">{describe(entry)}</p>
            {entry.reason && (
              <q>
                <bdi>{entry.reason}</bdi>
              </q>
            )}
          </div>
          <p class="particulars">
            {entry.source === "command_line" && "command line · "}
            <Instant at={entry.at} />
          </p>
        </li>
      ))}
    </ul>
  );
}

function describe({ action, player, run, renaming }: LogEntry): ComponentChildren {
  const whom = player ? <PlayerLink player={player} /> : "a player who has since left";
  const theRun = [run ? <a href={href.run(run)}>a run</a> : "a run", " by ", whom];
  switch (action.type) {
    case "publish":
      return `Published ${action.game}, version ${shortVersion(action.version)}`;
    case "new_season":
      return `Started new boards for ${action.game}, as season ${action.season}`;
    case "roll_back":
      return `Rolled ${action.game} back to version ${shortVersion(action.version)}`;
    case "retire":
      return `Retired ${action.game}, version ${shortVersion(action.version)}`;
    case "wipe": {
      const { game, board, period, entries } = action;
      return [
        `Wiped ${counted(entries, "entry", "entries")} off ${game}, `,
        <a href={href.board(game, board, period)}>{board}</a>,
        Date.parse(period) > 0 && `, in the period from ${formatInstant(period)}`,
      ];
    }
    case "review":
      return ["Reviewed ", theRun];
    case "approve":
      return ["Approved ", theRun];
    case "hide":
      return ["Hid ", theRun];
    case "restore":
      return ["Restored ", theRun];
    case "ban":
      return ["Banned ", whom];
    case "unban":
      return ["Unbanned ", whom];
    case "rename":
      if (!renaming || !player) return ["Renamed ", whom];
      return (
        <>
          Renamed <bdi>{renaming.from}</bdi> to{" "}
          <PlayerLink player={{ ...player, name: renaming.to }} />
        </>
      );
    case "new_token":
      return "Made a new operator's token";
    case "new_receipt_key":
      return `Made a new key for receipts, ${action.key}`;
    case "add_app":
      return `Added the telemetry app ${action.app}`;
    case "new_app_key":
      return `Made a new key for the telemetry app ${action.app}`;
    case "set_app_quota":
      return `Changed the quota of the telemetry app ${action.app}`;
    case "remove_app":
      return `Removed the telemetry app ${action.app}`;
  }
}
