import type { Board, Entry } from "@reprise/sdk";
import { formatNumber, label } from "../format.ts";
import { usePlayer } from "../hooks/player.tsx";
import { href } from "../routes.ts";
import { Icon } from "./icon.tsx";
import { LevelBadge } from "./level.tsx";

interface Props {
  board: Board;
  entries: Entry[];
  /** The player's own entry, when it is not among the others. */
  own?: Entry;
}

export function Entries({ board, entries, own }: Props) {
  if (entries.length === 0) {
    return <p class="empty">No runs yet. The first one takes first place.</p>;
  }
  return (
    <table class="entries">
      <thead>
        <tr>
          <th scope="col" aria-label="Rank">
            #
          </th>
          <th scope="col">Player</th>
          <th scope="col">{label(board.stat)}</th>
          <th scope="col">
            <span class="visually-hidden">Replay</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <Row key={entry.player.id} entry={entry} />
        ))}
      </tbody>
      {own && (
        <tfoot>
          <Row entry={own} />
        </tfoot>
      )}
    </table>
  );
}

function Row({ entry }: { entry: Entry }) {
  const isOwn = usePlayer().player?.id === entry.player.id;
  const watch = `Watch the run by ${entry.player.name}`;
  return (
    <tr aria-current={isOwn}>
      <td class="rank">{formatNumber(entry.rank)}</td>
      <th scope="row">
        <span class="who">
          <bdi>{entry.player.name}</bdi>
          {isOwn && <span class="tag">you</span>}
          <LevelBadge level={entry.level} />
        </span>
      </th>
      <td class="value">{formatNumber(entry.value)}</td>
      <td>
        <a class="watch" href={href.replay(entry.run)} aria-label={watch} title={watch}>
          <Icon name="play" />
          <span>Watch</span>
        </a>
      </td>
    </tr>
  );
}
