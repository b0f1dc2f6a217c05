import type { GameInfo } from "@reprise/sdk";
import { useEffect } from "preact/hooks";
import { Unloaded } from "../components/notice.tsx";
import { PunchedTape } from "../components/punched-tape.tsx";
import { useLoad } from "../hooks/load.ts";
import { useTitle } from "../hooks/title.ts";
import { recall } from "../last-seen.ts";
import { href } from "../routes.ts";
import { client } from "../server.ts";

export function GamesPage({ skipToOnlyGame = false }) {
  const load = useLoad(() => recall("games", () => client.games()), []);
  const games = load.state === "loaded" ? load.value.value : [];
  const only = skipToOnlyGame && games.length === 1 ? games[0] : undefined;
  useEffect(() => only && location.replace(href.play(only.name)), [only]);

  if (load.state !== "loaded") return <Unloaded load={load} />;
  return only ? null : <Catalogue games={games} />;
}

function Catalogue({ games }: { games: GameInfo[] }) {
  useTitle("Games");
  return (
    <>
      <header class="hero">
        <h1>
          Every score is <em>played twice.</em>
        </h1>
        <p>
          Once by you, and once by the server, from nothing but the keys you pressed. No sign-up,
          and no taking anyone’s word for it.
        </p>
      </header>
      {games.length === 0 && <p class="empty">This server has no games yet.</p>}
      <ul class="catalogue">
        {games.map((game) => (
          <Card key={game.name} game={game} />
        ))}
      </ul>
    </>
  );
}

function Card({ game }: { game: GameInfo }) {
  const [board] = game.boards;
  return (
    <li class="card">
      <PunchedTape hash={game.version} />
      <h2>{game.title}</h2>
      <p>{game.description}</p>
      <div class="actions">
        <a class="button primary" href={href.play(game.name)} aria-label={`Play ${game.title}`}>
          Play
        </a>
        {board && (
          <a
            class="button"
            href={href.board(game.name, board.name)}
            aria-label={`Boards of ${game.title}`}
          >
            Boards
          </a>
        )}
      </div>
    </li>
  );
}
