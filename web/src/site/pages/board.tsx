import type { Board, GameInfo, Level } from "@reprise/sdk";
import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { LastSeen } from "../components/age.tsx";
import { Entries } from "../components/entries.tsx";
import { LEVEL_MEANINGS, LevelBadge } from "../components/level.tsx";
import { NameForm } from "../components/name-form.tsx";
import { Notice, Unloaded } from "../components/notice.tsx";
import { label } from "../format.ts";
import { useBoard } from "../hooks/board.ts";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { gameInfo } from "../library.ts";
import { href } from "../routes.ts";

export function BoardPage({ gameName, boardName }: { gameName: string; boardName: string }) {
  const load = useLoad(() => gameInfo(gameName), [gameName]);
  const [level, setLevel] = useState<Level>();
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const game = load.value.value;
  const board = game.boards.find(({ name }) => name === boardName);
  if (!board) {
    return (
      <Notice title="Not found">
        {game.title} has no board named “{boardName}”.
      </Notice>
    );
  }

  return (
    <div class="column">
      <header class="page-head">
        <h1>{game.title}</h1>
        <a class="button primary" href={href.play(game.name)}>
          Play
        </a>
      </header>
      <nav class="tabs" aria-label="Boards">
        {game.boards.map(({ name }) => (
          <a
            key={name}
            href={href.board(game.name, name)}
            aria-current={name === board.name && "page"}
          >
            {label(name)}
          </a>
        ))}
      </nav>
      {board.min_level !== "witnessed" && (
        <LevelFilter board={board} level={level} choose={setLevel} />
      )}
      <Pages key={level} game={game} board={board} level={level} />
      <Legend />
      <NameForm />
    </div>
  );
}

function LevelFilter(props: { board: Board; level?: Level; choose(level?: Level): void }) {
  const { board, level, choose } = props;
  return (
    <fieldset class="level-filter" aria-label="Level">
      <button type="button" aria-pressed={!level} onClick={() => choose(undefined)}>
        All runs
      </button>
      {board.min_level === "offline" && (
        <button type="button" aria-pressed={level === "online"} onClick={() => choose("online")}>
          Online only
        </button>
      )}
      <button
        type="button"
        aria-pressed={level === "witnessed"}
        onClick={() => choose("witnessed")}
      >
        Witnessed only
      </button>
    </fieldset>
  );
}

function Legend() {
  return (
    <dl class="legend">
      {(["witnessed", "online", "offline"] as const).map((level) => (
        <Fragment key={level}>
          <dt>
            <LevelBadge level={level} />
          </dt>
          <dd>{LEVEL_MEANINGS[level]}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Pages({ game, board, level }: { game: GameInfo; board: Board; level?: Level }) {
  useTitle(`${game.title}: ${label(board.name)}`);
  // A cursor leads only forwards, so the way back is remembered.
  const [trail, setTrail] = useState<string[]>([]);
  const load = useBoard(game.name, board.name, { cursor: trail.at(-1), level });
  if (load.state !== "loaded") return <Unloaded load={load} />;
  const next = load.value.cursor === trail.at(-1) ? load.value.next : null;

  return (
    <>
      <section class="paper wide">
        <header>
          <h2>{rule(board)}</h2>
        </header>
        <LastSeen at={load.value.seenAt} />
        <Entries board={board} {...load.value} />
      </section>
      {(trail.length > 0 || load.value.next || load.value.cursor) && (
        <nav class="pager" aria-label="Pages">
          <Turn text="Previous" to={trail.length > 0 ? trail.slice(0, -1) : null} go={setTrail} />
          <span role="status">Page {trail.length + 1}</span>
          <Turn text="Next" to={next ? [...trail, next] : null} go={setTrail} />
        </nav>
      )}
    </>
  );
}

/** Never `disabled`, which would drop the keyboard's focus on reaching the last page. */
function Turn({ text, to, go }: { text: string; to: string[] | null; go(trail: string[]): void }) {
  return (
    <button type="button" class="button" aria-disabled={!to} onClick={() => to && go(to)}>
      {text}
    </button>
  );
}

function rule({ order, stat, finished_only, min_level, where }: Board): string {
  return [
    `${order === "desc" ? "Highest" : "Lowest"} ${label(stat)}`,
    ...(finished_only ? ["finished runs only"] : []),
    ...(min_level === "offline" ? [] : [`${min_level} runs only`]),
    ...Object.entries(where).map(([name, value]) => `${label(name)} ${value}`),
  ].join(", ");
}
