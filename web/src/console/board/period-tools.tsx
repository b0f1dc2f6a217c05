import type { Board } from "@reprise/sdk";
import { useState } from "preact/hooks";
import { saveFile } from "../../site/components/download.tsx";
import { sentence } from "../../site/format.ts";
import type { BoardName, Standings } from "../api/calls.ts";
import { Action } from "../components/action.tsx";
import { counted, formatInstant, hasPeriods } from "../format.ts";
import { href } from "../routes.ts";
import { useAnswer, useCalls } from "../session.ts";

interface Props {
  name: BoardName;
  board: Board;
  standings: Standings;
}

/** Chooses a period, and exports or wipes the one on show. */
export function PeriodTools({ name, board, standings }: Props) {
  const calls = useCalls();
  const { start } = standings.period;
  const [isExporting, setExporting] = useState(false);
  const [trouble, setTrouble] = useState("");
  const what = hasPeriods(board) ? `the period from ${nameOf(start, board)}` : "this board";

  const download = async () => {
    if (isExporting) return;
    const parts = [name.game, name.board, ...(hasPeriods(board) ? [start.replace(/:/g, "")] : [])];
    setExporting(true);
    setTrouble("");
    await calls.csv(name, start).then(
      (file) => saveFile(`${parts.join("-")}.csv`, file),
      (error) => setTrouble(sentence(error)),
    );
    setExporting(false);
  };

  return (
    <div class="actions">
      {hasPeriods(board) && <PeriodChoice name={name} board={board} shown={start} />}
      <button type="button" class="button" aria-disabled={isExporting} onClick={download}>
        Export CSV
      </button>
      <Action
        verb="Wipe"
        look="danger"
        question={`Wipe ${what}?`}
        field={{ label: `Type “${board.name}” to confirm`, expected: board.name }}
        perform={(reason) => calls.wipe(name, start, reason)}
      >
        This removes {counted(standings.total, "entry", "entries")}, and cannot be undone. The runs
        stay on their other boards, and later runs count as ever.
      </Action>
      {trouble && (
        <p class="trouble" role="alert">
          {trouble}
        </p>
      )}
    </div>
  );
}

function PeriodChoice({ name, board, shown }: { name: BoardName; board: Board; shown: string }) {
  const archive = useAnswer(
    async (calls) => {
      const asked = [calls.standings(name, { limit: "1" }), calls.periods(name)] as const;
      const [current, { periods }] = await Promise.all(asked);
      return [current.period, ...periods].map(({ start }) => start);
    },
    [name.game, name.board],
  );
  const starts = new Set([shown, ...(archive.state === "loaded" ? archive.value : [])]);
  const choose = (start: string) => location.assign(href.board(name.game, name.board, start));
  return (
    <select aria-label="Period" value={shown} onChange={(e) => choose(e.currentTarget.value)}>
      {[...starts]
        .sort()
        .reverse()
        .map((start) => (
          <option key={start} value={start}>
            {nameOf(start, board)}
          </option>
        ))}
    </select>
  );
}

/** A browser may not know a time zone that the server does. */
function nameOf(start: string, { time_zone }: Board): string {
  try {
    return `${formatInstant(start, time_zone)} (${time_zone})`;
  } catch {
    return start;
  }
}
