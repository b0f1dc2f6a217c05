// The lists that go back in time: a board's periods, and the player's own runs on it.

import type { Board, PastRun } from "@reprise/sdk";
import type { ComponentChildren } from "preact";
import { LastSeen } from "../components/age.tsx";
import { LevelBadge } from "../components/level.tsx";
import { Unloaded } from "../components/notice.tsx";
import { counted, formatMoment, formatPeriod } from "../format.ts";
import { useNow } from "../hooks/now.ts";
import { recall } from "../last-seen.ts";
import { client } from "../server.ts";
import { KeyHeads, Watch } from "./entries.tsx";
import { type Pulse, useLiveLoad } from "./live.ts";
import { Pager } from "./pager.tsx";
import { linkFrom, type Place } from "./place.ts";
import { formatKey, inWords, timeLeft } from "./words.ts";

interface Props {
  place: Place;
  pulse: Pulse;
}

export function Archive({ place, pulse }: Props) {
  const { game, board, choice } = place;
  const { level, cursor, limit } = choice;
  const subject = `periods ${game} ${board.name} ${level} ${cursor} ${limit}`;
  const read = () => client.periods(game, board.name, { level, cursor, limit });
  const load = useLiveLoad(() => recall(subject, read), subject, pulse);
  const now = useNow();
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const {
    value: { periods, next },
    seenAt,
  } = load.value;

  return (
    <List title="Periods" place={place} next={next} seenAt={seenAt}>
      {periods.length === 0 && <p class="empty">No period has an entry yet.</p>}
      <ul class="periods">
        {periods.map((period) => (
          <li key={period.start}>
            <a href={linkFrom(place, { view: "top", period: period.start })}>
              {formatPeriod(period)}
            </a>
            <span>
              {counted(period.total, "player")} · {period.final ? "Final" : timeLeft(period, now)}
            </span>
          </li>
        ))}
      </ul>
    </List>
  );
}

export function History({ place, pulse }: Props) {
  const { game, board, choice } = place;
  const read = async () => ({ value: await client.history(game, board.name, choice) });
  const load = useLiveLoad(read, linkFrom(place, choice), pulse);
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const {
    value: { runs, next },
    seenAt,
  } = load.value;

  return (
    <List
      title={choice.period ? "Your runs in this period" : "Your runs"}
      place={place}
      next={next}
      seenAt={seenAt}
    >
      {runs.length === 0 ? (
        <p class="empty">{next ? "None among your latest runs." : "You have no runs here."}</p>
      ) : (
        <div class="sheet">
          <table class="entries history">
            <thead>
              <tr>
                <th scope="col" aria-label="Level" />
                <th scope="col">Arrived</th>
                <KeyHeads board={board} />
              </tr>
            </thead>
            <tbody>
              {runs.map((run) => (
                <Row
                  key={run.id}
                  board={board}
                  run={run}
                  why={run.reason && inWords(run.reason, board)}
                />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </List>
  );
}

function Row({ board, run, why }: { board: Board; run: PastRun; why: string | null }) {
  const arrived = formatMoment(Date.parse(run.arrived_at));
  return (
    <tr>
      <td>
        <LevelBadge level={run.level} />
      </td>
      <th scope="row">
        <time dateTime={run.arrived_at}>{arrived}</time>
        {why && <small>Not counted: {why}</small>}
      </th>
      {run.values.map((value, key) => (
        <td key={key} class="value">
          {formatKey(board, key, value)}
        </td>
      ))}
      <td>
        <Watch run={run.id} title={`Watch your run of ${arrived}`} />
      </td>
    </tr>
  );
}

function List(props: {
  title: string;
  place: Place;
  next: string | null;
  seenAt?: number;
  children: ComponentChildren;
}) {
  const { title, place, next, seenAt, children } = props;
  const newest = place.choice.cursor && linkFrom(place, {});
  return (
    <>
      <section class="paper wide">
        <header>
          <h2>{title}</h2>
        </header>
        <LastSeen at={seenAt} />
        {children}
      </section>
      {(newest || next) && (
        <Pager
          back={["Newest", newest]}
          on={["Older", next && linkFrom(place, { cursor: next })]}
        />
      )}
    </>
  );
}
