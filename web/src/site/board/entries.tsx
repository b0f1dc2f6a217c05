import type { Board, Entry } from "@reprise/sdk";
import { Icon } from "../components/icon.tsx";
import { LevelBadge } from "../components/level.tsx";
import { formatNumber, label } from "../format.ts";
import { usePlayer } from "../hooks/player.tsx";
import { href } from "../routes.ts";
import type { Reading } from "./reading.ts";
import { formatKey, sortKeys } from "./words.ts";

interface Props {
  board: Board;
  reading: Reading;
  /** Leaves out all but the first sort key. */
  narrow?: boolean;
  /** Shows how far each value is from the player's own. */
  gaps?: boolean;
  /** The players who are chosen for a comparison. */
  chosen?: { ids: string[]; toggle(id: string): void };
}

export function Entries(props: Props) {
  const { board, reading, narrow } = props;
  const { entries, own, total } = reading;
  const me = usePlayer().player?.id;
  if (total === 0) {
    return (
      <p class="empty">
        {reading.final ? "Nobody was ranked." : "No runs yet. The first one takes first place."}
      </p>
    );
  }
  return (
    <div class="sheet">
      <table class="entries">
        <thead>
          <tr>
            <th scope="col" aria-label="Rank">
              #
            </th>
            <th scope="col">Player</th>
            <KeyHeads board={board} narrow={narrow} />
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <Row key={entry.player.id} entry={entry} {...props} />
          ))}
        </tbody>
        {own && own.player.id === me && !entries.some(({ player }) => player.id === me) && (
          <tfoot>
            <Row entry={own} {...props} />
          </tfoot>
        )}
      </table>
    </div>
  );
}

/** The heads of the sort keys' columns, and of the replay's. */
export function KeyHeads({ board, narrow }: { board: Board; narrow?: boolean }) {
  return (
    <>
      {sortKeys(board)
        .slice(0, narrow ? 1 : undefined)
        .map(({ stat }) => (
          <th key={stat} scope="col">
            {label(stat)}
          </th>
        ))}
      <th scope="col">
        <span class="visually-hidden">Replay</span>
      </th>
    </>
  );
}

function Row({ entry, board, reading, narrow, gaps, chosen }: Props & { entry: Entry }) {
  const { id, name } = entry.player;
  const isOwn = usePlayer().player?.id === id;
  const yardstick = gaps && !isOwn ? reading.own?.values : undefined;
  return (
    <tr aria-current={isOwn}>
      <td class="rank">{formatNumber(entry.rank)}</td>
      <th scope="row">
        <span class="who">
          {chosen && (
            <button
              type="button"
              class="choose"
              aria-label={`Compare with ${name}`}
              title="Compare"
              aria-pressed={chosen.ids.includes(id)}
              disabled={isOwn}
              onClick={() => chosen.toggle(id)}
            >
              <Icon name="star" />
            </button>
          )}
          <bdi>{name}</bdi>
          {isOwn && <span class="tag">you</span>}
          <LevelBadge level={entry.level} />
        </span>
      </th>
      {entry.values.slice(0, narrow ? 1 : undefined).map((value, key) => (
        <td key={key} class="value">
          {formatKey(board, key, value)}
          {yardstick && <small>{signed(board, key, value - (yardstick[key] ?? 0n))}</small>}
        </td>
      ))}
      <td>
        {board.challenge && !reading.final && !isOwn ? (
          <Hidden />
        ) : (
          <Watch run={entry.run} title={`Watch the run by ${name}`} />
        )}
      </td>
    </tr>
  );
}

function signed(board: Board, key: number, gap: bigint): string {
  return (gap > 0n ? "+" : gap === 0n ? "±" : "") + formatKey(board, key, gap);
}

export function Watch({ run, title }: { run: string; title: string }) {
  return (
    <a class="watch" href={href.replay(run)} aria-label={title} title={title}>
      <Icon name="play" />
      <span>Watch</span>
    </a>
  );
}

function Hidden() {
  const title = "Replay hidden until the close";
  return (
    <span class="watch" role="img" aria-label={title} title={title}>
      <Icon name="lock" />
      <span>Hidden</span>
    </span>
  );
}
