import type { Period } from "@reprise/sdk";
import { LastSeen } from "../components/age.tsx";
import { Unloaded } from "../components/notice.tsx";
import { counted, formatNumber, formatPeriod } from "../format.ts";
import { useNow } from "../hooks/now.ts";
import { usePlayer } from "../hooks/player.tsx";
import { MAX_COMPARED } from "./choice.ts";
import { Entries } from "./entries.tsx";
import type { Pulse } from "./live.ts";
import { Pager } from "./pager.tsx";
import { linkFrom, type Place } from "./place.ts";
import { type Reading, useReading } from "./reading.ts";
import { hasPeriods, ranking, terms, timeLeft } from "./words.ts";

/** A period's entries: from the top, around the player, or those of chosen players. */
export function Standings({ place, pulse }: { place: Place; pulse: Pulse }) {
  const { board, choice } = place;
  const load = useReading(place, pulse);
  const { player } = usePlayer();
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const { value: reading, seenAt } = load.value;
  const { entries, period, total } = reading;
  const own = reading.own?.player.id === player?.id ? reading.own : undefined;
  const comparing = choice.view === "compare";

  function toggle(id: string) {
    const others = choice.players.filter((other) => other !== id);
    const players = choice.players.includes(id) ? others : [...others, id].slice(-MAX_COMPARED);
    location.replace(linkFrom(place, { players, cursor: choice.cursor }));
  }

  // The period is named, so that its end does not turn the page into one of the next.
  const named = hasPeriods(board) ? period.start : undefined;
  const turn = (cursor: string | null) =>
    cursor && linkFrom(place, { view: "top", cursor, period: named });
  const [first, last] = [entries[0], entries.at(-1)];

  return (
    <>
      <div class="facts">
        {hasPeriods(board) && <When place={place} period={period} />}
        <p class="fact">
          <strong>
            {own
              ? `You are #${formatNumber(own.rank)} of ${formatNumber(total)}`
              : counted(total, "player")}
          </strong>
          {own
            ? `Level with or ahead of ${Math.floor(own.percentile * 10) / 10}% of players`
            : "You have no entry here"}
        </p>
      </div>
      <section class="paper wide">
        <header>
          <div>
            <h2>{ranking(board)}</h2>
            <p>{terms(board)}</p>
          </div>
          <span class={pulse.live && !reading.final ? "live on" : "live"}>Live</span>
        </header>
        <LastSeen at={seenAt} />
        {reading.filling && (
          <p class="remark">This board is still being filled from earlier runs.</p>
        )}
        {(!comparing || player || choice.players.length > 0) && (
          <Entries
            board={board}
            reading={reading}
            gaps={comparing}
            chosen={{ ids: choice.players, toggle }}
          />
        )}
        {comparing && <Absent reading={reading} ids={choice.players} />}
      </section>
      {!comparing && (reading.prev || reading.next) && (
        <Pager back={["Previous", turn(reading.prev)]} on={["Next", turn(reading.next)]}>
          {first &&
            last &&
            `${formatNumber(first.rank)}–${formatNumber(last.rank)} of ${formatNumber(total)}`}
        </Pager>
      )}
    </>
  );
}

function When({ place, period }: { place: Place; period: Period }) {
  const { board, choice } = place;
  const now = useNow(1_000);
  const isPast =
    choice.period && (board.period ?? board.cron) && Date.parse(period.end ?? "") <= now;
  return (
    <p class="fact">
      <strong>
        {timeLeft(period, now)}
        {isPast && <a href={linkFrom(place, { period: undefined })}>See the current period</a>}
      </strong>
      {formatPeriod(period)}
    </p>
  );
}

function Absent({ reading, ids }: { reading: Reading; ids: string[] }) {
  if (ids.length === 0) return <p class="empty">Star players on the board to compare them here.</p>;
  const absent = ids.filter((id) => !reading.entries.some(({ player }) => player.id === id)).length;
  if (absent === 0) return null;
  return (
    <p class="empty">
      {counted(absent, "chosen player has", "chosen players have")} no entry here.
    </p>
  );
}
