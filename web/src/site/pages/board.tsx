import type { GameInfo } from "@reprise/sdk";
import type { Choice } from "../board/choice.ts";
import { Legend, LevelFilter, Views } from "../board/filters.tsx";
import { Archive, History } from "../board/lists.tsx";
import { usePulse } from "../board/live.ts";
import type { Place } from "../board/place.ts";
import { Standings } from "../board/standings.tsx";
import { NameForm } from "../components/name-form.tsx";
import { Notice, Unloaded } from "../components/notice.tsx";
import { label } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { gameInfo } from "../library.ts";
import { href } from "../routes.ts";

export function BoardPage(props: { gameName: string; boardName: string; choice: Choice }) {
  const { gameName, boardName, choice } = props;
  const load = useLoad(() => gameInfo(gameName), [gameName]);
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
  return <Shown game={game} place={{ game: game.name, board, choice }} />;
}

function Shown({ game, place }: { game: GameInfo; place: Place }) {
  const { board, choice } = place;
  const { view, players } = choice;
  useTitle(`${game.title}: ${label(board.name)}`);
  const pulse = usePulse(
    game.name,
    board.name,
    view === "archive" ? { level: choice.level } : choice,
  );
  const View = view === "archive" ? Archive : view === "history" ? History : Standings;
  // Another board has other periods and levels, but the same players.
  const carried = { view: view === "archive" ? "top" : view, players } as const;

  return (
    <div class="column">
      <header class="page-head">
        <h1>{game.title}</h1>
        <a
          class="button primary"
          href={board.challenge ? href.challenge(game.name, board.name) : href.play(game.name)}
        >
          {board.challenge ? "Take part" : "Play"}
        </a>
      </header>
      <nav class="tabs" aria-label="Boards">
        {game.boards.map(({ name }) => (
          <a
            key={name}
            href={href.board(game.name, name, carried)}
            aria-current={name === board.name && "page"}
          >
            {label(name)}
          </a>
        ))}
      </nav>
      <div class="filters">
        <Views place={place} />
        <LevelFilter place={place} />
      </div>
      <View place={place} pulse={pulse} />
      <Legend />
      <NameForm />
    </div>
  );
}
