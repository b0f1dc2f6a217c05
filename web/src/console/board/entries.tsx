import type { Board } from "@reprise/sdk";
import { formatKey, sortKeys } from "../../site/board/words.ts";
import { Icon } from "../../site/components/icon.tsx";
import { LevelBadge } from "../../site/components/level.tsx";
import { formatNumber, label } from "../../site/format.ts";
import type { Standings } from "../api/calls.ts";
import { PlayerLink } from "../components/labels.tsx";
import { counted } from "../format.ts";
import { href } from "../routes.ts";

export function Entries({ board, standings }: { board: Board; standings: Standings }) {
  const { entries, total, filling } = standings;
  return (
    <section class="paper wide">
      <header>
        <h2>{counted(total, "entry", "entries")}</h2>
        <p>{filling ? "Being filled from the stored runs" : standings.final && "Final"}</p>
      </header>
      {entries.length === 0 ? (
        <p class="empty">Nobody is ranked here.</p>
      ) : (
        <div class="sheet">
          <table class="entries">
            <thead>
              <tr>
                <th scope="col" aria-label="Rank">
                  #
                </th>
                <th scope="col">Player</th>
                {sortKeys(board).map(({ stat }) => (
                  <th key={stat} scope="col">
                    {label(stat)}
                  </th>
                ))}
                <th scope="col">
                  <span class="visually-hidden">Replay</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {entries.map((entry) => (
                <Row key={entry.player.id} board={board} entry={entry} />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </section>
  );
}

function Row({ board, entry }: { board: Board; entry: Standings["entries"][number] }) {
  const { rank, player, level, values, run } = entry;
  return (
    <tr>
      <td class="rank">{formatNumber(rank)}</td>
      <th scope="row">
        <span class="who">
          <PlayerLink player={player} />
          <LevelBadge level={level} />
        </span>
      </th>
      {values.map((value, key) => (
        <td key={key} class="value">
          {formatKey(board, key, value)}
        </td>
      ))}
      <td>
        <a class="watch" href={href.run(run)} aria-label={`Watch the run by ${player.name}`}>
          <Icon name="play" />
          <span>Watch</span>
        </a>
      </td>
    </tr>
  );
}
